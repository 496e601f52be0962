CREATE TABLE "holdpoint"."firings" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"schedule_id" uuid NOT NULL,
	"cause" text NOT NULL,
	"outcome" text,
	"reason" text,
	"session_id" uuid,
	"run_id" uuid,
	"due_at" timestamp (3) with time zone,
	"idempotency_key" text,
	"body_hash" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."schedules" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"name" text NOT NULL,
	"input" text NOT NULL,
	"cron" text,
	"timezone" text NOT NULL,
	"workspace_id" uuid,
	"mode" text NOT NULL,
	"model" text,
	"enabled" boolean NOT NULL,
	"paused_reason" text,
	"next_at" timestamp (3) with time zone,
	"failures" integer DEFAULT 0 NOT NULL,
	"last_session_id" uuid,
	"trigger_hash" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "schedules_triggerHash_unique" UNIQUE("trigger_hash")
);
--> statement-breakpoint
ALTER TABLE "holdpoint"."uploads" ADD COLUMN "from_trigger" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD COLUMN "schedule_id" uuid;--> statement-breakpoint
ALTER TABLE "holdpoint"."firings" ADD CONSTRAINT "firings_schedule_id_schedules_id_fk" FOREIGN KEY ("schedule_id") REFERENCES "holdpoint"."schedules"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."firings" ADD CONSTRAINT "firings_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."schedules" ADD CONSTRAINT "schedules_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."schedules" ADD CONSTRAINT "schedules_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "holdpoint"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "firings_schedule_id_created_at_id_index" ON "holdpoint"."firings" USING btree ("schedule_id","created_at","id");--> statement-breakpoint
CREATE INDEX "firings_session_id_index" ON "holdpoint"."firings" USING btree ("session_id");--> statement-breakpoint
CREATE UNIQUE INDEX "firings_idempotency" ON "holdpoint"."firings" USING btree ("schedule_id","idempotency_key");--> statement-breakpoint
CREATE INDEX "schedules_user_id_created_at_id_index" ON "holdpoint"."schedules" USING btree ("user_id","created_at","id");--> statement-breakpoint
CREATE INDEX "schedules_due" ON "holdpoint"."schedules" USING btree ("next_at") WHERE next_at is not null;