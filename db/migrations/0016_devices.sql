CREATE TABLE "holdpoint"."devices" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"user_id" uuid NOT NULL,
	"login_id" uuid,
	"name" text NOT NULL,
	"endpoint" text NOT NULL,
	"keys" json NOT NULL,
	"problem" text,
	"created_at" timestamp (3) with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "devices_endpoint_unique" UNIQUE("endpoint")
);
--> statement-breakpoint
ALTER TABLE "holdpoint"."deliveries" ALTER COLUMN "webhook_id" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "holdpoint"."deliveries" ADD COLUMN "device_id" uuid;--> statement-breakpoint
ALTER TABLE "holdpoint"."devices" ADD CONSTRAINT "devices_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "holdpoint"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holdpoint"."devices" ADD CONSTRAINT "devices_login_id_logins_id_fk" FOREIGN KEY ("login_id") REFERENCES "holdpoint"."logins"("id") ON DELETE set null ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "devices_user_id_index" ON "holdpoint"."devices" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "devices_login_id_index" ON "holdpoint"."devices" USING btree ("login_id");--> statement-breakpoint
ALTER TABLE "holdpoint"."deliveries" ADD CONSTRAINT "deliveries_device_id_devices_id_fk" FOREIGN KEY ("device_id") REFERENCES "holdpoint"."devices"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "deliveries_device_id_index" ON "holdpoint"."deliveries" USING btree ("device_id");--> statement-breakpoint
ALTER TABLE "holdpoint"."deliveries" ADD CONSTRAINT "deliveries_one_receiver" CHECK (num_nonnulls(webhook_id, device_id) = 1);