CREATE FUNCTION "holdpoint"."refuse_audit_change"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	RAISE EXCEPTION 'The audit log is append-only.';
END $$;
--> statement-breakpoint
CREATE TRIGGER "append_only" BEFORE UPDATE OR DELETE OR TRUNCATE ON "holdpoint"."audit_entries"
	FOR EACH STATEMENT EXECUTE FUNCTION "holdpoint"."refuse_audit_change"();
--> statement-breakpoint
CREATE TRIGGER "append_only" BEFORE DELETE OR TRUNCATE ON "holdpoint"."audit_head"
	FOR EACH STATEMENT EXECUTE FUNCTION "holdpoint"."refuse_audit_change"();
