ALTER TABLE "holdpoint"."users" ADD COLUMN "instructions" text;--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD COLUMN "setup_due" boolean DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE "holdpoint"."workspaces" ADD COLUMN "owner_id" uuid;--> statement-breakpoint
ALTER TABLE "holdpoint"."workspaces" ADD COLUMN "instructions" text;--> statement-breakpoint
ALTER TABLE "holdpoint"."workspaces" ADD COLUMN "setup" text;--> statement-breakpoint
ALTER TABLE "holdpoint"."workspaces" ADD CONSTRAINT "workspaces_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
UPDATE "holdpoint"."sessions" SET "setup_due" = false;
