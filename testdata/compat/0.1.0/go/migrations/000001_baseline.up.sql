-- coding-agent migration, format 1, to schema 69ef0c9499ba-4579dd14654d
-- For SQLite. This file is yours to edit: it is never rewritten.

CREATE TABLE IF NOT EXISTS "routes" (
	"id" INTEGER PRIMARY KEY AUTOINCREMENT,
	"name" TEXT NOT NULL,
	"fare" TEXT NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS "routes_name_key" ON "routes" ("name");
CREATE TABLE IF NOT EXISTS "tickets" (
	"id" INTEGER PRIMARY KEY AUTOINCREMENT,
	"route_id" BIGINT NOT NULL,
	"deck" TEXT NOT NULL,
	"remark" TEXT,
	"sails_at" DATETIME NOT NULL,
	CONSTRAINT "tickets__route_id_fkey" FOREIGN KEY ("route_id") REFERENCES "routes" ("id"),
	CONSTRAINT "tickets__deck_check" CHECK ("deck" IN ('upper', 'lower'))
);
CREATE INDEX IF NOT EXISTS "tickets_route_id_idx" ON "tickets" ("route_id");
CREATE TABLE IF NOT EXISTS "docks" (
	"id" INTEGER PRIMARY KEY AUTOINCREMENT,
	"town" TEXT NOT NULL,
	"berths" BIGINT NOT NULL
);
