ALTER TABLE "holdpoint"."calls" ADD COLUMN "copied" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "holdpoint"."runs" ADD COLUMN "copied" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD COLUMN "fork_note" text;