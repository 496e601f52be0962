CREATE TABLE "holdpoint"."past_approvals" (
	"user_id" uuid NOT NULL,
	"status" text NOT NULL,
	"decision" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"closed_at" timestamp (3) with time zone
);
--> statement-breakpoint
ALTER TABLE "holdpoint"."tokens" ADD COLUMN "expires_at" timestamp (3) with time zone;--> statement-breakpoint
ALTER TABLE "holdpoint"."users" ADD COLUMN "monthly_budget" numeric(24, 12);--> statement-breakpoint
ALTER TABLE "holdpoint"."models" ADD COLUMN "price" json;--> statement-breakpoint
ALTER TABLE "holdpoint"."token_usage" ADD COLUMN "id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL;--> statement-breakpoint
ALTER TABLE "holdpoint"."token_usage" ADD COLUMN "cost" numeric(24, 12);--> statement-breakpoint
ALTER TABLE "holdpoint"."schedules" ADD COLUMN "budget" numeric(24, 12);--> statement-breakpoint
ALTER TABLE "holdpoint"."runs" ADD COLUMN "failure_code" text;--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD COLUMN "cost" numeric(24, 12);--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD COLUMN "unpriced_tokens" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD COLUMN "budget_warning" text;--> statement-breakpoint
ALTER TABLE "holdpoint"."past_approvals" ADD CONSTRAINT "past_approvals_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "past_approvals_created_at_index" ON "holdpoint"."past_approvals" USING btree ("created_at");