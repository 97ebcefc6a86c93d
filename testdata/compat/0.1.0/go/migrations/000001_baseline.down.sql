-- Undoing this migration could lose data, or depends on how it was settled, so this file fails
-- and changes nothing. To undo it, delete the SELECT, and remove the "-- HELD" marks from what should run.
SELECT * FROM read_this_down_file_before_you_run_it;

-- HELD -- Question on routes: The table routes is dropped, with its rows. Are they no longer needed, or copied first?
-- HELD -- Question on tickets: The table tickets is dropped, with its rows. Are they no longer needed, or copied first?
-- HELD -- Question on docks: The table docks is dropped, with its rows. Are they no longer needed, or copied first?
-- HELD SAVEPOINT migration;
-- HELD PRAGMA defer_foreign_keys = ON;
-- HELD DROP TABLE "docks";
-- HELD DROP TABLE "tickets";
-- HELD DROP TABLE "routes";
-- HELD RELEASE migration;
