-- These copies of replies are no longer read. Deleting some first makes room for the rest in a database that is full.
DELETE FROM `replies` WHERE rowid IN (SELECT rowid FROM `replies` LIMIT 5000);
--> statement-breakpoint
CREATE TABLE `slots` (
	`list` integer NOT NULL,
	`request` integer NOT NULL,
	`run` integer NOT NULL,
	`repeat` integer NOT NULL,
	`place` integer NOT NULL,
	PRIMARY KEY(`list`, `request`, `run`, `repeat`, `place`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `tape_lists` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`indexed` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tape_lists_name_unique` ON `tape_lists` (`name`);--> statement-breakpoint
CREATE TABLE `tapes` (
	`list` integer NOT NULL,
	`place` integer NOT NULL,
	`object` text NOT NULL,
	PRIMARY KEY(`list`, `place`)
) WITHOUT ROWID;
--> statement-breakpoint
ALTER TABLE `work` ADD `trace_bytes` integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
INSERT OR IGNORE INTO `objects` SELECT `trace_id`, `trace` FROM `work` WHERE `trace_id` IS NOT NULL;
--> statement-breakpoint
UPDATE `work` SET `trace_bytes` = octet_length(`trace`), `trace` = NULL WHERE `trace` IS NOT NULL;
--> statement-breakpoint
ALTER TABLE `work` DROP COLUMN `trace_id`;
--> statement-breakpoint
ALTER TABLE `work` DROP COLUMN `trace`;
