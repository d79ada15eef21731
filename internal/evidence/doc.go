// Package evidence groups the code that finds sources and checks statements against them.
//
//   - verify: checks a claim against a source
//   - numbers: compares the numbers in a claim and in its quote, without a model
//   - document: extracts text from plain files, HTML and PDF
//   - fetch: gets web pages and search results
//   - memory: the search index of the user's folders and notes
//   - screen: operates a browser or a desktop program
package evidence
