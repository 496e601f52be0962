CREATE TABLE "holdpoint"."account_notices" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"text" text NOT NULL,
	"seen" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."credentials" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"provider_id" text NOT NULL,
	"account_id" text NOT NULL,
	"password" text,
	"access_token" text,
	"refresh_token" text,
	"id_token" text,
	"scope" text,
	"access_token_expires_at" timestamp (3) with time zone,
	"refresh_token_expires_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."invitations" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"hash" text NOT NULL,
	"email" text NOT NULL,
	"role" text NOT NULL,
	"created_by" uuid NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "invitations_hash_unique" UNIQUE("hash"),
	CONSTRAINT "invitations_email_unique" UNIQUE("email")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."login_attempts" (
	"email" text PRIMARY KEY NOT NULL,
	"count" integer NOT NULL,
	"resets_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."logins" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"token" text NOT NULL,
	"ip_address" text,
	"user_agent" text,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "logins_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."tokens" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"name" text NOT NULL,
	"hash" text NOT NULL,
	"created_by" uuid NOT NULL,
	"last_used_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."users" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"email" text NOT NULL,
	"role" text DEFAULT 'member' NOT NULL,
	"disabled" boolean DEFAULT false NOT NULL,
	"email_verified" boolean DEFAULT false NOT NULL,
	"image" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "users_email_unique" UNIQUE("email")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."verifications" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"identifier" text NOT NULL,
	"value" text NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."audit_entries" (
	"seq" bigint PRIMARY KEY NOT NULL,
	"id" uuid NOT NULL,
	"at" timestamp (3) with time zone NOT NULL,
	"actor_id" uuid,
	"actor_name" text,
	"action" text NOT NULL,
	"session_id" uuid,
	"run_id" uuid,
	"tool" text,
	"command" text,
	"arguments" json,
	"verdict" text,
	"details" json,
	"hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."audit_head" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"seq" bigint NOT NULL,
	"hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."background_commands" (
	"id" uuid PRIMARY KEY NOT NULL,
	"session_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"worker_id" uuid NOT NULL,
	"command" text NOT NULL,
	"status" text DEFAULT 'running' NOT NULL,
	"exit_code" integer,
	"problem" text,
	"kill_requested" boolean DEFAULT false NOT NULL,
	"refusals" json DEFAULT '[]'::json NOT NULL,
	"bytes_read" integer DEFAULT 0 NOT NULL,
	"refusals_read" integer DEFAULT 0 NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."artifacts" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED ALWAYS AS IDENTITY (sequence name "holdpoint"."artifacts_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"session_id" uuid NOT NULL,
	"path" text NOT NULL,
	"real_path" text NOT NULL,
	"filename" text NOT NULL,
	"content_type" text NOT NULL,
	"byte_size" bigint NOT NULL,
	"sha256" text NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."attachments" (
	"workspace_root" text NOT NULL,
	"path" text NOT NULL,
	"session_id" uuid NOT NULL,
	"upload_id" uuid NOT NULL,
	CONSTRAINT "attachments_pkey" PRIMARY KEY("workspace_root","path")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."uploads" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"filename" text NOT NULL,
	"byte_size" bigint NOT NULL,
	"sha256" text NOT NULL,
	"was_attached" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."mcp_servers" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"connection" json NOT NULL,
	"secrets" json NOT NULL,
	"timeout_seconds" integer NOT NULL,
	"enabled" boolean DEFAULT true NOT NULL,
	"revision" integer DEFAULT 1 NOT NULL,
	"tools" json NOT NULL,
	"problem" text,
	"checked_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "mcp_servers_name_unique" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."models" (
	"id" text PRIMARY KEY NOT NULL,
	"provider_id" uuid NOT NULL,
	"name" text NOT NULL,
	"position" integer NOT NULL,
	"context_window" integer NOT NULL,
	"sees_images" boolean NOT NULL,
	CONSTRAINT "models_provider_name" UNIQUE("provider_id","name")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."providers" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"base_url" text NOT NULL,
	"api" text NOT NULL,
	"encrypted_key" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "providers_name" UNIQUE("name")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."token_usage" (
	"user_id" uuid NOT NULL,
	"model" text NOT NULL,
	"input_tokens" bigint NOT NULL,
	"output_tokens" bigint NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."rules" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"scope" text NOT NULL,
	"owner_id" uuid,
	"session_id" uuid,
	"action" text NOT NULL,
	"tool" text NOT NULL,
	"pattern" text NOT NULL,
	"exact" boolean DEFAULT false NOT NULL,
	"note" text,
	"reviewers" smallint DEFAULT 0 NOT NULL,
	"examples" json,
	"enabled" boolean DEFAULT true NOT NULL,
	"expires_at" timestamp (3) with time zone,
	"author_id" uuid,
	"hits" bigint DEFAULT 0 NOT NULL,
	"last_hit_at" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "rules_owner_fits_scope" CHECK (("holdpoint"."rules"."scope" = 'team') = ("holdpoint"."rules"."owner_id" is null)),
	CONSTRAINT "rules_session_fits_scope" CHECK (("holdpoint"."rules"."scope" = 'session') = ("holdpoint"."rules"."session_id" is not null))
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."calls" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED BY DEFAULT AS IDENTITY (sequence name "holdpoint"."calls_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"session_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"message_id" uuid,
	"raised_by" uuid,
	"name" text NOT NULL,
	"arguments" json NOT NULL,
	"original_arguments" json,
	"problem" text,
	"provider_state" json,
	"status" text DEFAULT 'pending' NOT NULL,
	"verdict" text,
	"gate_id" uuid,
	"output" text,
	"output_id" uuid,
	"images" json,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"started_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."events" (
	"session_id" uuid NOT NULL,
	"id" integer NOT NULL,
	"run_id" uuid,
	"type" text NOT NULL,
	"data" json NOT NULL,
	CONSTRAINT "events_session_id_id_pk" PRIMARY KEY("session_id","id")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."gates" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"session_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"call_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"status" text DEFAULT 'open' NOT NULL,
	"request" json NOT NULL,
	"reviewers" integer DEFAULT 0 NOT NULL,
	"admin_review" boolean DEFAULT false NOT NULL,
	"base" text,
	"agreed" json DEFAULT '[]'::json NOT NULL,
	"decision" text,
	"decided_by" json,
	"comment" text,
	"response" json,
	"expires_at" timestamp (3) with time zone NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"closed_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."messages" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"position" bigint GENERATED BY DEFAULT AS IDENTITY (sequence name "holdpoint"."messages_position_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"session_id" uuid NOT NULL,
	"run_id" uuid NOT NULL,
	"role" text NOT NULL,
	"content" text NOT NULL,
	"attachments" json DEFAULT '[]'::json NOT NULL,
	"images" json,
	"provider_state" json,
	"excluded" boolean DEFAULT false NOT NULL,
	"summary" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."runs" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"session_id" uuid NOT NULL,
	"user_id" uuid NOT NULL,
	"purpose" text NOT NULL,
	"status" text NOT NULL,
	"queued" boolean DEFAULT false NOT NULL,
	"model" text NOT NULL,
	"interactive" boolean NOT NULL,
	"idempotency_key" text,
	"first_event_id" integer NOT NULL,
	"steps" integer DEFAULT 0 NOT NULL,
	"input_tokens" bigint DEFAULT 0 NOT NULL,
	"output_tokens" bigint DEFAULT 0 NOT NULL,
	"pending_inputs" json DEFAULT '[]'::json NOT NULL,
	"output" text,
	"stopped_by" json,
	"lease_owner" uuid,
	"lease_epoch" integer DEFAULT 0 NOT NULL,
	"interrupted" boolean DEFAULT false NOT NULL,
	"interruptions" integer DEFAULT 0 NOT NULL,
	"prunable_since" timestamp (3) with time zone,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"ended_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."sessions" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"workspace_id" uuid,
	"title" text,
	"title_is_draft" boolean DEFAULT false NOT NULL,
	"instructions" text,
	"mode" text NOT NULL,
	"model" text,
	"reasoning" text DEFAULT 'shown' NOT NULL,
	"effort" text,
	"shared" boolean DEFAULT false NOT NULL,
	"granted_hosts" json DEFAULT '[]'::json NOT NULL,
	"context_tokens" integer DEFAULT 0 NOT NULL,
	"last_event_id" integer DEFAULT 0 NOT NULL,
	"last_batch_id" uuid,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"updated_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."workers" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"expires_at" timestamp (3) with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."settings" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"chosen" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."sso_provider" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"label" text NOT NULL,
	"issuer" text NOT NULL,
	"client_id" text NOT NULL,
	"encrypted_client_secret" text NOT NULL,
	"allowed_domains" json NOT NULL,
	"default_role" text NOT NULL,
	"trust_unverified_emails" boolean NOT NULL,
	"password_login" boolean NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."restores" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"run_id" uuid NOT NULL,
	"changes" json NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"undone_at" timestamp (3) with time zone
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."undo_points" (
	"run_id" uuid PRIMARY KEY NOT NULL,
	"session_id" uuid NOT NULL,
	"changes" json NOT NULL,
	"count" integer NOT NULL,
	"new_folders" json NOT NULL,
	"left_out" json NOT NULL,
	"problem" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."deliveries" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"webhook_id" uuid NOT NULL,
	"type" text NOT NULL,
	"user_id" uuid NOT NULL,
	"facts" json NOT NULL,
	"status" text DEFAULT 'pending' NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"outcome" text,
	"next_attempt_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."webhooks" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"origin" text NOT NULL,
	"encrypted_url" text NOT NULL,
	"encrypted_secret" text NOT NULL,
	"format" text NOT NULL,
	"events" text[] NOT NULL,
	"enabled" boolean DEFAULT true NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."workspace_secrets" (
	"workspace_id" uuid NOT NULL,
	"name" text NOT NULL,
	"sealed_value" text NOT NULL,
	CONSTRAINT "workspace_secrets_workspace_id_name_pk" PRIMARY KEY("workspace_id","name")
);
--> statement-breakpoint
CREATE TABLE "holdpoint"."workspaces" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"kind" text NOT NULL,
	"source" text NOT NULL,
	"sealed_login" text,
	"members" uuid[],
	"read_only" boolean DEFAULT false NOT NULL,
	"removed" boolean DEFAULT false NOT NULL,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "holdpoint"."account_notices" ADD CONSTRAINT "account_notices_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."credentials" ADD CONSTRAINT "credentials_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."invitations" ADD CONSTRAINT "invitations_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."logins" ADD CONSTRAINT "logins_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."tokens" ADD CONSTRAINT "tokens_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."tokens" ADD CONSTRAINT "tokens_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."background_commands" ADD CONSTRAINT "background_commands_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."artifacts" ADD CONSTRAINT "artifacts_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."attachments" ADD CONSTRAINT "attachments_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."attachments" ADD CONSTRAINT "attachments_upload_id_uploads_id_fk" FOREIGN KEY ("upload_id") REFERENCES "holdpoint"."uploads"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."uploads" ADD CONSTRAINT "uploads_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."models" ADD CONSTRAINT "models_provider_id_providers_id_fk" FOREIGN KEY ("provider_id") REFERENCES "holdpoint"."providers"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."token_usage" ADD CONSTRAINT "token_usage_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."rules" ADD CONSTRAINT "rules_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."rules" ADD CONSTRAINT "rules_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."rules" ADD CONSTRAINT "rules_author_id_users_id_fk" FOREIGN KEY ("author_id") REFERENCES "holdpoint"."users"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."calls" ADD CONSTRAINT "calls_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."calls" ADD CONSTRAINT "calls_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "holdpoint"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."calls" ADD CONSTRAINT "calls_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."calls" ADD CONSTRAINT "calls_message_id_messages_id_fk" FOREIGN KEY ("message_id") REFERENCES "holdpoint"."messages"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."events" ADD CONSTRAINT "events_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."gates" ADD CONSTRAINT "gates_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."gates" ADD CONSTRAINT "gates_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "holdpoint"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."gates" ADD CONSTRAINT "gates_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."messages" ADD CONSTRAINT "messages_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."messages" ADD CONSTRAINT "messages_run_id_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "holdpoint"."runs"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."runs" ADD CONSTRAINT "runs_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."runs" ADD CONSTRAINT "runs_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD CONSTRAINT "sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."sessions" ADD CONSTRAINT "sessions_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "holdpoint"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."restores" ADD CONSTRAINT "restores_run_id_undo_points_run_id_fk" FOREIGN KEY ("run_id") REFERENCES "holdpoint"."undo_points"("run_id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."undo_points" ADD CONSTRAINT "undo_points_session_id_sessions_id_fk" FOREIGN KEY ("session_id") REFERENCES "holdpoint"."sessions"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."deliveries" ADD CONSTRAINT "deliveries_webhook_id_webhooks_id_fk" FOREIGN KEY ("webhook_id") REFERENCES "holdpoint"."webhooks"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."workspace_secrets" ADD CONSTRAINT "workspace_secrets_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "holdpoint"."workspaces"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "account_notices_user_id_index" ON "holdpoint"."account_notices" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "credentials_user_id_index" ON "holdpoint"."credentials" USING btree ("user_id");--> statement-breakpoint
CREATE UNIQUE INDEX "credentials_provider_id_account_id_index" ON "holdpoint"."credentials" USING btree ("provider_id","account_id");--> statement-breakpoint
CREATE INDEX "logins_user_id_index" ON "holdpoint"."logins" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "tokens_user_id_index" ON "holdpoint"."tokens" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "verifications_identifier_index" ON "holdpoint"."verifications" USING btree ("identifier");--> statement-breakpoint
CREATE INDEX "audit_entries_actor_id_seq_index" ON "holdpoint"."audit_entries" USING btree ("actor_id","seq");--> statement-breakpoint
CREATE INDEX "audit_entries_session_id_seq_index" ON "holdpoint"."audit_entries" USING btree ("session_id","seq");--> statement-breakpoint
CREATE INDEX "background_commands_session_id_index" ON "holdpoint"."background_commands" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "background_commands_running" ON "holdpoint"."background_commands" USING btree ("worker_id") WHERE status = 'running';--> statement-breakpoint
CREATE INDEX "artifacts_session_id_position_index" ON "holdpoint"."artifacts" USING btree ("session_id","position");--> statement-breakpoint
CREATE INDEX "attachments_session_id_index" ON "holdpoint"."attachments" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "attachments_upload_id_index" ON "holdpoint"."attachments" USING btree ("upload_id");--> statement-breakpoint
CREATE INDEX "token_usage_created_at_index" ON "holdpoint"."token_usage" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "token_usage_user_id_created_at_index" ON "holdpoint"."token_usage" USING btree ("user_id","created_at");--> statement-breakpoint
CREATE INDEX "rules_owner" ON "holdpoint"."rules" USING btree ("owner_id","session_id");--> statement-breakpoint
CREATE INDEX "rules_session" ON "holdpoint"."rules" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "calls_run_id_position_index" ON "holdpoint"."calls" USING btree ("run_id","position");--> statement-breakpoint
CREATE INDEX "calls_session_id_position_index" ON "holdpoint"."calls" USING btree ("session_id","position");--> statement-breakpoint
CREATE INDEX "calls_message_id_index" ON "holdpoint"."calls" USING btree ("message_id");--> statement-breakpoint
CREATE INDEX "calls_user_id_created_at_index" ON "holdpoint"."calls" USING btree ("user_id","created_at");--> statement-breakpoint
CREATE INDEX "calls_created_at_index" ON "holdpoint"."calls" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "gates_run_id_index" ON "holdpoint"."gates" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "gates_session_id_index" ON "holdpoint"."gates" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "gates_open_by_deadline" ON "holdpoint"."gates" USING btree ("expires_at") WHERE status = 'open';--> statement-breakpoint
CREATE INDEX "gates_open_by_owner" ON "holdpoint"."gates" USING btree ("user_id","created_at") WHERE status = 'open';--> statement-breakpoint
CREATE INDEX "gates_open_for_review" ON "holdpoint"."gates" USING btree ("created_at") WHERE status = 'open' and reviewers > 0;--> statement-breakpoint
CREATE INDEX "gates_created_at_index" ON "holdpoint"."gates" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "messages_session_id_position_index" ON "holdpoint"."messages" USING btree ("session_id","position");--> statement-breakpoint
CREATE INDEX "messages_summaries" ON "holdpoint"."messages" USING btree ("session_id","position") WHERE summary is not null;--> statement-breakpoint
CREATE INDEX "messages_run_id_index" ON "holdpoint"."messages" USING btree ("run_id");--> statement-breakpoint
CREATE UNIQUE INDEX "runs_one_live_per_session" ON "holdpoint"."runs" USING btree ("session_id") WHERE status in ('running', 'waiting');--> statement-breakpoint
CREATE UNIQUE INDEX "runs_idempotency" ON "holdpoint"."runs" USING btree ("session_id","idempotency_key");--> statement-breakpoint
CREATE INDEX "runs_running" ON "holdpoint"."runs" USING btree ("user_id") WHERE status = 'running';--> statement-breakpoint
CREATE INDEX "runs_prunable" ON "holdpoint"."runs" USING btree ("prunable_since") WHERE prunable_since is not null;--> statement-breakpoint
CREATE INDEX "runs_created_at_index" ON "holdpoint"."runs" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "sessions_user_id_created_at_id_index" ON "holdpoint"."sessions" USING btree ("user_id","created_at","id");--> statement-breakpoint
CREATE INDEX "sessions_user_id_updated_at_id_index" ON "holdpoint"."sessions" USING btree ("user_id","updated_at","id");--> statement-breakpoint
CREATE INDEX "sessions_shared_index" ON "holdpoint"."sessions" USING btree ("created_at","id") WHERE shared;--> statement-breakpoint
CREATE INDEX "sessions_workspace_id_index" ON "holdpoint"."sessions" USING btree ("workspace_id");--> statement-breakpoint
CREATE INDEX "restores_run_id_index" ON "holdpoint"."restores" USING btree ("run_id");--> statement-breakpoint
CREATE INDEX "undo_points_session_id_index" ON "holdpoint"."undo_points" USING btree ("session_id");--> statement-breakpoint
CREATE INDEX "deliveries_due" ON "holdpoint"."deliveries" USING btree ("webhook_id","next_attempt_at") WHERE "holdpoint"."deliveries"."status" = 'pending';--> statement-breakpoint
CREATE INDEX "deliveries_log" ON "holdpoint"."deliveries" USING btree ("created_at","id");--> statement-breakpoint
CREATE INDEX "workspaces_created_at_id_index" ON "holdpoint"."workspaces" USING btree ("created_at","id");