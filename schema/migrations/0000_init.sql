CREATE TABLE `attempts` (
	`tree` text NOT NULL,
	`node` text NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`tree`, `node`)
);
--> statement-breakpoint
CREATE TABLE `checkpoints` (
	`tree` text NOT NULL,
	`topic` text NOT NULL,
	`seq` integer NOT NULL,
	`chain` text NOT NULL,
	`network` text NOT NULL,
	`transaction_id` text NOT NULL,
	`topic_sequence` integer,
	PRIMARY KEY(`tree`, `topic`, `seq`)
);
--> statement-breakpoint
CREATE TABLE `entries` (
	`tree` text NOT NULL,
	`seq` integer NOT NULL,
	`line` text NOT NULL,
	`facts` text NOT NULL,
	`charge` integer NOT NULL,
	PRIMARY KEY(`tree`, `seq`)
);
--> statement-breakpoint
CREATE TABLE `notes` (
	`name` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `objects` (
	`id` text PRIMARY KEY NOT NULL,
	`body` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `replies` (
	`tree` text NOT NULL,
	`request` text NOT NULL,
	`run` integer NOT NULL,
	`repeat` integer NOT NULL,
	`tape` integer NOT NULL,
	`body` text NOT NULL,
	PRIMARY KEY(`tree`, `request`, `run`, `repeat`)
);
--> statement-breakpoint
CREATE TABLE `trees` (
	`name` text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
CREATE TABLE `work` (
	`tree` text NOT NULL,
	`node` text NOT NULL,
	`tapes` integer NOT NULL,
	`position` integer NOT NULL,
	`summary` text NOT NULL,
	`trace_id` text,
	`trace` text,
	PRIMARY KEY(`tree`, `node`, `tapes`, `position`)
);
