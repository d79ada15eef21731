package yamlfile

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"bob/internal/base/text"
)

// parse turns the one document in text into a tree.
func parse(text string) (*node, *Problem) {
	if problem := checkPunctuation(text); problem != nil {
		return nil, problem
	}
	tokens, problem := checkTokens(lexer.Tokenize(text))
	if problem != nil {
		return nil, problem
	}
	// Duplicate keys are allowed here and found later, so that they are reported together with the other
	// problems.
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxProblem(err, text)
	}
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			return buildTree(doc.Body, text)
		}
	}
	return &node{}, nil
}

// checkTokens returns the tokens of the first document. It refuses input that would be too slow to parse, or that
// YAML would read in a way that the writer did not mean.
func checkTokens(tokens token.Tokens) (token.Tokens, *Problem) {
	var (
		nesting      nestingTracker
		begun, ended bool
		kept         = make(token.Tokens, 0, len(tokens))
	)
	for _, tk := range tokens {
		switch {
		case tk.Type == token.CommentType:
			continue
		case begun && (tk.Type == token.DocumentHeaderType || tk.Type == token.DocumentEndType):
			ended = true
			continue
		case ended:
			return nil, problemf(tk.Position.Line, "a second document starts here; remove the --- or ... above it")
		case tk.Type == token.TagType && tk.Value != string(token.StringTag):
			// Otherwise `run: ! grep x` would lose its negation.
			return nil, problemf(tk.Position.Line, "YAML reads text that starts with ! as a tag; put it in quotes")
		case losesTab(tk):
			return nil, problemf(tk.Position.Line, `there is a tab inside this text; use a space, or \t in double quotes`)
		}
		if problem := nesting.add(tk); problem != nil {
			return nil, problem
		}
		begun = begun || tk.Type == token.MappingValueType
		kept = append(kept, tk)
	}
	return kept, nil
}

// losesTab reports whether tk contains a tab that the lexer mishandles. It drops a tab from unquoted text,
// and loses its position after one in double quotes.
func losesTab(tk *token.Token) bool {
	before := tk.Prev
	if tk.PreviousType() == token.CommentType {
		before = before.Prev
	}
	inBlock := before != nil && (before.Type == token.LiteralType || before.Type == token.FoldedType)
	return !inBlock && tk.Type != token.SingleQuoteType && strings.Contains(strings.TrimSpace(tk.Origin), "\t")
}

func syntaxProblem(err error, content string) *Problem {
	syntax, ok := errors.AsType[yaml.Error](err)
	if !ok || syntax.GetToken() == nil {
		return problemf(0, "the file is not valid YAML; check its indentation, brackets and quotes")
	}
	// The error's full text is not used, because it quotes the source, which may contain a secret.
	line := syntax.GetToken().Position.Line
	cause := syntax.GetMessage()
	if strings.Contains(cause, "tab character") || strings.Contains(cause, "\t") {
		return problemf(line, "YAML allows no tab here; indent with spaces")
	}
	if before, _, found := strings.Cut(content, ":\u00a0"); found {
		return problemf(strings.Count(before, "\n")+1, "a no-break space follows the colon; type a plain space in its place")
	}
	return problemf(line, `not valid YAML (%s); check the indentation and brackets, and quote text that contains ": " or starts with a symbol`,
		text.Line(cause, 100))
}
