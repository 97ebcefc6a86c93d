package plan_test

import (
	"strings"
	"testing"
)

const library = "# Library\n## Data model\n- `books(id, title, isbn: string unique, lent: bool, shelf_id)`\n- `shelves(id, name)`\n- `users(id, name)`\n"

func outcome(t *testing.T, markdown string) string {
	t.Helper()
	r := build(t, markdown).Requirements[0]
	text := string(r.Status)
	for _, f := range r.Functions {
		text += " " + f.Name
	}
	return text
}

func TestRequirementsInProse(t *testing.T) {
	for _, c := range [][2]string{
		{"The system MUST allow users to create a book", "implemented create_book"},
		{"Users can add, edit and delete books.", "implemented create_book update_book delete_book"},
		{"As a user, I want to view all books so that I can choose", "implemented list_books"},
		{"Fetch a book by its id", "implemented get_book"},
		{"Find a book by ISBN", "implemented get_book_by_isbn"},
		{"List books by shelf", "implemented list_books_by_shelf_id"},
		{"The system shall delete a user", "implemented delete_user"},
		{"系统必须支持删除图书", "implemented delete_book"},
		{"GET /api/v1/books - list all books", "implemented list_books"},
		{"DELETE /books/:id", "implemented delete_book"},
		{"GET /shelves/{id}/books", "implemented list_books_by_shelf_id"},
		{"POST /book/delete", "implemented delete_book"},

		{"Users can delete a book only when it is not lent", "partial delete_book"},
		{"The system MUST allow librarians to delete a book", "partial delete_book"},
		{"WHEN a parcel arrives THEN the system SHALL create a book", "partial create_book"},
		{"List books sorted by title", "partial list_books"},
		{"Create a book and notify its readers", "partial create_book"},
		{"Delete a book\n  - It is kept for a week", "partial delete_book"},
		{"GET /books?lent=true", "partial list_books"},
		{"DELETE /books/:id - delete a book and its reviews", "partial delete_book"},

		{"The system MUST NOT delete a book", "unmapped"},
		{"Users can't delete a book", "unmapped"},
		{"系统不得删除图书", "unmapped"},
		{"Prevent anyone who wants to delete a book", "unmapped"},
		{"Users can delete book reviews", "unmapped"},
		{"删除图书封面", "unmapped"},
		{"Delete a book's cover", "unmapped"},
		{"Remove a book from a shelf", "unmapped"},
		{"Delete all books", "unmapped"},
		{"List overdue books", "unmapped"},
		{"Export books as CSV", "unmapped"},
		{"POST /books - search the catalogue", "unmapped"},
		{"GET /books/{isbn}/cover", "unmapped"},
		{"DELETE /books", "unmapped"},

		// The words beside a signature can ask for more than it says.
		{"Remove a book: `delete_book(id)`", "implemented delete_book"},
		{"Fetch a book, or an error if it does not exist: `get_book(id)`", "implemented get_book"},
		{"List only lent books: `list_books_by_lent_true()`", "implemented list_books_by_lent_true"},
		{"Books sorted by title: `list_books_order_by_title()`", "implemented list_books_order_by_title"},
		{"Check if a book exists: `book_exists(id)`", "implemented book_exists"},
		{"Find a user at log-in: `get_user(id)`", "implemented get_user"},
		{"Remove a book and log it: `delete_book(id)`", "partial delete_book"},
		{"Remove a book unless it is lent: `delete_book(id)`", "partial delete_book"},
		{"List the lent books: `list_books()`", "partial list_books"},
		{"List books, newest first: `list_books()`", "partial list_books"},
		{"Add a user and send a welcome: `create_user(name)`", "partial create_user"},
		{"如果没有借出才删除：`delete_book(id)`", "partial delete_book"},
		{"Add a user: `create_user(name)`\n  - `create_user(1, 2)` → `1`", "partial create_user"},
	} {
		if got := outcome(t, library+"## Requirements\n- [R1] "+c[0]+"\n"); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestRulesElsewhere(t *testing.T) {
	for _, c := range [][3]string{
		{"Delete a book", "## Constraints\n- Deletion of a book is logical.", "partial"},
		{"Delete a book", "## Constraints\n- Deletion is logical.", "partial"},
		{"Create a book", "- [R2] A shelf holds at most ten books", "partial"},
		{"Create a book", "- [R2] Export books as CSV", "implemented"},
		{"Create a user", "## Constraints\n- A shelf holds at most ten books.", "implemented"},
		{"`delete_book(id)`", "## Constraints\n- A lent book is never deleted.", "partial"},
		{"`get_book(id)`", "## Constraints\n- A lent book is never deleted.", "implemented"},
	} {
		if got := outcome(t, library+"## Requirements\n- [R1] "+c[0]+"\n"+c[1]+"\n"); !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s, with %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
	const marked = "## Data model\n`books(id, deleted_at)`\n## Requirements\n- Delete a book\n## Constraints\n- Deletion is logical.\n"
	if got := outcome(t, marked); got != "implemented delete_book" {
		t.Errorf("with a column for it: got %s", got)
	}
}

func TestConstraints(t *testing.T) {
	for text, kept := range map[string]bool{
		"Use only the standard library.": true, "Queries must be parameterized": true, "Secrets are read from environment variables": true,
		"只使用标准库。": true, "所有 SQL 必须参数化": true,
		"Standard library only, and under 100 lines.": false, "Answer within 5 ms.": false,
	} {
		reported := false
		for _, note := range build(t, library+"## Constraints\n- "+text+"\n").Notes {
			reported = reported || strings.HasPrefix(note.Subject, "constraint")
		}
		if reported == kept {
			t.Errorf("%s: reported as unenforced: %v", text, reported)
		}
	}
}

func TestStandardFunctions(t *testing.T) {
	var names []string
	for _, f := range build(t, library).Functions {
		if f.Table.Entity == "Book" {
			names = append(names, f.Name)
		}
	}
	if got, want := strings.Join(names, " "), "create_book get_book list_books update_book delete_book get_book_by_isbn list_books_by_shelf_id"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
