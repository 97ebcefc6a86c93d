-- Undoing this migration could lose data, or depends on how it was settled, so this file fails
-- and changes nothing. To undo it, delete the SELECT, and remove the "-- HELD" marks from what should run.
SELECT * FROM read_this_down_file_before_you_run_it;

-- HELD -- Question on routes.pier: routes.pier is dropped, with its values. Are they no longer needed, or copied first?
-- HELD ALTER TABLE "routes" DROP COLUMN "pier";
