package pages

// These are the words from which pages are made.
var (
	programs = []string{"Harbour", "Ledgerly", "Fieldbook", "Northwind", "Paperboat"}
	sections = []string{"Dashboard", "Projects", "Calendar", "Reports", "Billing", "Team", "Documents", "Settings", "Activity"}
	titles   = []string{"Quarterly plan", "Meeting notes", "Launch checklist", "Travel policy"}
	verbs    = []string{"Save", "Cancel", "Submit", "Reset", "Preview", "Share", "Publish", "Discard", "Apply"}
	options  = []string{"Remember me", "Send me updates", "Show my status", "Allow comments", "Keep a copy", "Make this private"}
	commands = []string{"New window", "New folder", "Open recent", "Save as", "Save a copy", "Export as PDF", "Export as text",
		"Rename", "Duplicate", "Move to folder", "Page setup", "Print", "Print preview", "Word count"}
	people = []string{"Amara Okafor", "Ben Carter", "Chen Wei", "Dana Levi", "Elif Kaya", "Farid Haddad", "Greta Lind",
		"Hugo Martin", "Ines Rocha", "Jun Sato", "Kofi Mensah", "Lena Novak"}
	entries = []struct{ label, value string }{{"First name", "Amara"}, {"Last name", "Okafor"}, {"Email", "amara@example.com"},
		{"Phone", "555 0142"}, {"Company", "Acme Tools"}, {"City", "Lisbon"}, {"Postcode", "1100-148"}}
	prose = []string{
		"The team met on Tuesday to agree on the scope of the next release.",
		"Orders rose in the north, and stayed level in the other regions.",
		"Each request needs a short reason and the name of a budget holder.",
		"The supplier has promised the remaining parts by the end of March.",
		"Two questions are still open, and both concern the delivery dates.",
		"Please read the draft before Friday, and note anything unclear.",
		"Receipts must be handed in within thirty days of the journey.",
		"A second trial will follow once the first results are known.",
		"The old warehouse stays in use until the new one has been inspected.",
	}
)
