-- coding-agent migration, format 1, to schema bf92663aea11-5ab80de42535
-- For SQLite. This file is yours to edit: it is never rewritten.

ALTER TABLE "routes" ADD COLUMN "pier" TEXT;
