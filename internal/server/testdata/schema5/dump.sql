-- pg_dump --inserts of a database that the release with schema 5 wrote: its testdata/site.json, an edit of that, its
-- testdata/lab.xml as the environment test, an annotation and a revocation. All of it is made up. Never edit or regenerate it.

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA qie;

CREATE SCHEMA qie_mcp;

CREATE FUNCTION qie_mcp.install_triggers(target regclass) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    target_name text := (SELECT relname FROM pg_class WHERE oid = target AND relkind = 'r');
BEGIN
    IF target_name IS NULL THEN
        RETURN;
    END IF;
    -- ENABLE ALWAYS makes the trigger fire for session_replication_role too.
    EXECUTE format('CREATE OR REPLACE TRIGGER qie_mcp_stamp AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON %s
        FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp()', target);
    EXECUTE format('ALTER TABLE %s ENABLE ALWAYS TRIGGER qie_mcp_stamp', target);
    -- Logical replication fires row triggers only.
    EXECUTE format('CREATE OR REPLACE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR UPDATE OR DELETE ON %s
        FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp()', target);
    EXECUTE format('ALTER TABLE %s ENABLE REPLICA TRIGGER qie_mcp_replica_stamp', target);
    IF EXISTS (SELECT FROM pg_attribute WHERE attrelid = target AND attname = 'version' AND atttypid = 'uuid'::regtype) THEN
        EXECUTE format('CREATE OR REPLACE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON %s
            FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version()', target);
    END IF;
    INSERT INTO qie_mcp.stamp (table_name) VALUES (target_name)
        ON CONFLICT (table_name, slot) DO UPDATE SET stamp = excluded.stamp;
END $$;

CREATE FUNCTION qie_mcp.renew_table_stamp() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    renewed_by text := 'qie_mcp.stamped_' || TG_TABLE_NAME;
    -- A subscriber counts down, away from the slots that its publisher may send it.
    step integer := CASE current_setting('session_replication_role') WHEN 'replica' THEN -1 ELSE 1 END;
    candidate integer := 0;
BEGIN
    -- Once for each transaction is enough. The setting rolls back with a savepoint, as the row does.
    IF current_setting(renewed_by, true) = pg_current_xact_id()::text THEN
        RETURN NULL;
    END IF;
    PERFORM set_config(renewed_by, pg_current_xact_id()::text, true);

    -- No writer waits for another, so a long import cannot hold up a revocation. None reads the
    -- table either, which could abort a serializable one.
    LOOP
        candidate := candidate + step;
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(hashtext(renewed_by), candidate);
        BEGIN
            INSERT INTO qie_mcp.stamp (table_name, slot, stamp)
                VALUES (TG_TABLE_NAME, candidate, hashtextextended(gen_random_uuid()::text, 0))
                ON CONFLICT (table_name, slot) DO UPDATE SET stamp = excluded.stamp;
            RETURN NULL;
        EXCEPTION WHEN serialization_failure THEN
            -- The slot was written after this transaction's snapshot: take the next.
        END;
    END LOOP;
END $$;

CREATE FUNCTION qie_mcp.renew_version() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        NEW.version := OLD.version;
        IF NEW IS NOT DISTINCT FROM OLD THEN
            RETURN NEW;
        END IF;
    END IF;
    NEW.version := gen_random_uuid();
    RETURN NEW;
END $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE qie.channel (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.channel_status (
    channel_id text NOT NULL,
    status text NOT NULL,
    CONSTRAINT channel_status_status_check CHECK ((status = ANY (ARRAY['running'::text, 'paused'::text, 'stopped'::text, 'error'::text, 'unknown'::text])))
);

CREATE TABLE qie.db_connection (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.dicom_connection (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.html_form (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.membership (
    user_id text NOT NULL,
    role_id text NOT NULL,
    "position" integer DEFAULT 0 NOT NULL
);

CREATE TABLE qie.package (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.published_function (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.published_mapping (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.role (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    administrator boolean DEFAULT false NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.role_grant (
    zone_id text NOT NULL,
    role_id text NOT NULL,
    permission text NOT NULL,
    "position" integer DEFAULT 0 NOT NULL,
    CONSTRAINT role_grant_permission_check CHECK ((permission = ANY (ARRAY['view'::text, 'edit'::text, 'manage_errors'::text])))
);

CREATE TABLE qie.ssl_certificate (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.ssl_private_key (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.system_config (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT system_config_id_check CHECK ((id = 'live'::text)),
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.system_variable (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie."user" (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    enabled boolean DEFAULT true NOT NULL,
    administrator boolean DEFAULT false NOT NULL,
    subject text,
    CONSTRAINT user_subject_check CHECK ((subject <> ''::text)),
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.user_grant (
    zone_id text NOT NULL,
    user_id text NOT NULL,
    permission text NOT NULL,
    "position" integer DEFAULT 0 NOT NULL,
    CONSTRAINT user_grant_permission_check CHECK ((permission = ANY (ARRAY['view'::text, 'edit'::text, 'manage_errors'::text])))
);

CREATE TABLE qie.ws_connection (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    zone_id text NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie.zone (
    id text NOT NULL,
    name text NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    body jsonb DEFAULT '{}'::jsonb NOT NULL,
    CONSTRAINT zone_body_check CHECK ((jsonb_typeof(body) = 'object'::text)),
    CONSTRAINT zone_id_check CHECK ((id <> ''::text))
);

CREATE TABLE qie_mcp.annotation (
    type text NOT NULL,
    id text NOT NULL,
    fields jsonb NOT NULL,
    CONSTRAINT annotation_fields_check CHECK ((jsonb_typeof(fields) = 'object'::text))
);

CREATE TABLE qie_mcp.former_id (
    type text NOT NULL,
    id text NOT NULL,
    lineage bigint NOT NULL
);

CREATE TABLE qie_mcp.journal (
    id bigint NOT NULL,
    mark uuid DEFAULT gen_random_uuid() NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    database_user text DEFAULT SESSION_USER NOT NULL,
    os_user text NOT NULL,
    command text NOT NULL,
    files text[] NOT NULL,
    states integer NOT NULL,
    as_of timestamp with time zone,
    events text[] NOT NULL,
    forgot_before timestamp with time zone
);

ALTER TABLE qie_mcp.journal ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME qie_mcp.journal_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE qie_mcp.kept_revision (
    type text NOT NULL,
    id text NOT NULL,
    row_version text NOT NULL,
    basis text NOT NULL
);

CREATE TABLE qie_mcp.key (
    only_row boolean DEFAULT true NOT NULL,
    secret bytea NOT NULL,
    CONSTRAINT key_only_row_check CHECK (only_row),
    CONSTRAINT key_secret_check CHECK ((length(secret) >= 32))
);

CREATE TABLE qie_mcp.revocation (
    owner_type text NOT NULL,
    owner_id text NOT NULL,
    listed_type text NOT NULL,
    listed_id text NOT NULL,
    permission text NOT NULL,
    was_held boolean NOT NULL
);

CREATE TABLE qie_mcp.schema_migrations (
    version bigint NOT NULL,
    dirty boolean NOT NULL
);

CREATE TABLE qie_mcp.stamp (
    table_name text NOT NULL,
    stamp bigint DEFAULT hashtextextended((gen_random_uuid())::text, (0)::bigint) NOT NULL,
    slot integer DEFAULT 1 NOT NULL
);

CREATE TABLE qie_mcp.state (
    lineage bigint NOT NULL,
    serial bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    version uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    id text NOT NULL,
    zone_id text NOT NULL,
    moved_from text,
    environment text NOT NULL,
    name text NOT NULL,
    annotation jsonb,
    body jsonb
);

ALTER TABLE qie_mcp.state ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME qie_mcp.state_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE qie_mcp.token (
    id text NOT NULL,
    user_id text NOT NULL,
    hash bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT token_hash_check CHECK ((length(hash) = 32))
);

CREATE TABLE qie_mcp.tracked (
    type text NOT NULL,
    id text NOT NULL,
    lineage bigint NOT NULL,
    fingerprint text NOT NULL,
    exported_at timestamp with time zone
);

CREATE TABLE qie_mcp.zone_import (
    zone_id text NOT NULL,
    imported_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE qie_mcp.zone_origin (
    zone_id text NOT NULL,
    environment text DEFAULT ''::text NOT NULL,
    exported_at timestamp with time zone
);

INSERT INTO qie.channel VALUES ('ch-decoys', 'decoys', 'e6aa948a-2bd8-4351-97fa-27c8235c139b', '{"nodes": [{"id": "n-d2", "index": 2, "nodeType": "mapping", "functions": [{"id": "f-d1", "$kind": "mapping_function.custom", "script": "// formatMRN(x)\nutil.formatMRN(x); formatMRN2(x);", "description": "Comment, property, longer name"}, {"id": "f-d2", "$kind": "mapping_function.custom", "script": "function run(formatMRN) { return formatMRN(1); }", "description": "Shadowed"}, {"id": "f-d3", "$kind": "mapping_function.custom", "script": "if (formatMRN(x) {", "description": "Broken"}], "inputNode": true}]}', 'z-lab');
INSERT INTO qie.channel VALUES ('ch-study', 'Study export', 'e92e60f6-bc10-48ff-8e64-4184354f46c8', '{"nodes": [{"id": "n-s2", "index": 2, "nodeType": "mapping", "functions": [{"id": "f-s1", "$kind": "mapping_function.custom", "script": "formatMRN(''1'');", "description": "Format"}], "inputNode": true}]}', 'z-research');
INSERT INTO qie.channel VALUES ('ch-adt', 'ADT In', '67772b1e-daf1-4af8-a359-9b291f59596d', '{"port": 6662, "nodes": [{"id": "n-2", "fail": [{"id": "n-7", "index": 7}], "pass": [{"id": "n-3", "index": 3}], "index": 2, "nodeType": "condition", "inputNode": true, "conditions": [{"id": "c-1", "$kind": "condition.standard", "value": "ADT", "fieldId": "MSH-9.1", "operator": 1}]}, {"id": "n-3", "pass": [{"id": "n-4", "index": 4}], "index": 3, "nodeType": "mapping", "functions": [{"id": "f-1", "$kind": "mapping_function.custom", "script": "for each (var id in ids..identifier) {\n  message.setNode(''PID-3'', formatMRN(id.@value));\n}", "description": "Normalise MRN"}, {"id": "f-2", "$kind": "mapping_function.custom", "script": "var password = ''CANARY-script'';\nquery.doQuery(''LIS'', true);", "description": "Log in"}]}, {"id": "n-4", "pass": [{"id": "n-5", "index": 5}], "index": 4, "nodeType": "mapping", "publishedMapping": {"id": "pm-patient"}}, {"id": "n-5", "pass": [{"id": "n-6", "index": 6}], "index": 5, "nodeType": "mapping", "publishedMapping": {"id": "pm-study"}}, {"id": "n-6", "host": "lis.example.org", "port": 6662, "index": 6, "useTls": false, "nodeType": "destination", "password": {"$secret": "set"}, "messageDestination": "llp_socket"}, {"id": "n-7", "index": 7, "nodeType": "destination", "messageDestination": "discard"}], "messageType": "hl7", "channelCache": [{"key": "lastPatient", "value": "CANARY-cache"}], "messageSource": "llp_socket", "sampleMessages": [{"body": "MSH|^~\\&|\rPID|1||1||CANARY-sample", "description": "A01"}], "scriptVariables": [{"name": "mrn", "value": "CANARY-script-variable"}], "scheduledScripts": [{"name": "Nightly", "schedule": "0 0 2 * * ?", "scriptEncrypted": "qie.info(''Grüße 🏥'');"}]}', 'z-lab');
INSERT INTO qie.channel VALUES ('test:ch-orders', 'Orders In', '395382a7-6684-46be-a792-d28e555c4cda', '{"port": 6670, "nodes": [{"id": "n-2", "pass": [{"id": "n-3", "index": 3}], "index": 2, "nodeType": "mapping", "functions": [{"id": "f-1", "$kind": "mapping_function.custom", "script": "message.setNode(''MSH-5'', ''LIS'');", "description": "Set the receiver"}], "inputNode": true, "description": "Tidy"}, {"id": "n-3", "index": 3, "nodeType": "destination", "messageDestination": "discard"}], "enabled": true, "messageType": "hl7", "messageSource": "llp_socket"}', 'test:z-lab');

INSERT INTO qie.channel_status VALUES ('ch-adt', 'running');
INSERT INTO qie.channel_status VALUES ('ch-decoys', 'stopped');
INSERT INTO qie.channel_status VALUES ('ch-study', 'paused');

INSERT INTO qie.db_connection VALUES ('db-lis', 'LIS', '81bce79c-c6fc-4d99-bb7f-5e0a2401ff97', '{"url": "jdbc:postgresql://lis.example.org/lis?user=qie&password=CANARY-url", "driver": "org.postgresql.Driver", "password": {"$secret": "set"}, "username": "qie"}', 'z-lab');

INSERT INTO qie.dicom_connection VALUES ('dc-pacs', 'PACS', '8ea00016-e2be-478d-8b2d-daea951ec86b', '{"host": "pacs.example.org", "port": 104, "useTls": false, "aeTitle": "PACS1"}', 'z-lab');

INSERT INTO qie.html_form VALUES ('form-fix', 'Fix MRN', '44cc8be8-274b-4fe9-944e-23560eff1e93', '{"html": "<input name=\"mrn\">"}', 'z-lab');

INSERT INTO qie.membership VALUES ('u-analyst', 'r-lab', 0);

INSERT INTO qie.package VALUES ('pkg-lab', 'Lab basics', 'f98f4f1b-eb60-4a6d-b5a9-fcda577a7194', '{"members": [{"id": "pf-mrn", "type": "published_function"}], "release": "1.0"}', 'z-lab');

INSERT INTO qie.published_function VALUES ('pf-mrn', 'formatMRN', '416fb794-f116-474a-86b1-e6e3eb56f329', '{"script": "function formatMRN(mrn) {\n  return qie.getVariable(''MRN_PREFIX'') + mrn;\n}", "parameters": [{"name": "mrn"}]}', 'z-lab');

INSERT INTO qie.published_mapping VALUES ('pm-patient', 'Patient to LIS', 'eb87d739-c64a-44cc-b305-18a3981f8d96', '{"functions": [{"id": "f-pm-1", "$kind": "mapping_function.custom", "script": "message.setNode(''PID-3'', formatMRN(source.getNode(''PID-3'')));", "description": "Format the MRN"}, {"id": "f-pm-2", "$kind": "mapping_function.table_lookup", "systemVariable": {"id": "v-codes"}}]}', 'z-lab');
INSERT INTO qie.published_mapping VALUES ('pm-study', 'Study de-identification', '3fca4946-bea3-4921-80f7-7dc388d268ef', '{"functions": []}', 'z-research');

INSERT INTO qie.role VALUES ('r-lab', 'Lab team', 'a9d98f8f-e4a2-450a-bf64-8ad71699972b', '{}', false);

INSERT INTO qie.role_grant VALUES ('z-lab', 'r-lab', 'view', 0);

INSERT INTO qie.ssl_private_key VALUES ('key-lab', 'Lab client key', '0a81a555-a55e-4a97-9775-7e779c9167f5', '{"password": {"$secret": "set"}, "algorithm": "RSA", "privateKey": {"$secret": "set"}}', 'z-lab');

INSERT INTO qie.system_config VALUES ('live', 'System Configuration', 'bf9b751b-510a-44e6-bb91-1fac87b9c34f', '{"smtpHost": "mail.example.org", "smtpPassword": {"$secret": "set"}, "mcpMaxPageSize": 100, "mcpReadCapBytes": 32768, "mcpReturnMessageContent": false}');

INSERT INTO qie.system_variable VALUES ('v-codes', 'TestCodes', 'e0a4db4b-218d-428f-828e-e072f5cb87fd', '{"type": "table", "value": "local,loinc\nGLU,2345-7\n"}', 'z-lab');
INSERT INTO qie.system_variable VALUES ('v-pass', 'DB_PASSWORD', '506427c3-eb46-4cc5-8643-a8f872cfd28f', '{"type": "text", "value": {"$secret": "set"}}', 'z-lab');
INSERT INTO qie.system_variable VALUES ('v-prefix', 'MRN_PREFIX', 'dc5899d8-91b6-4ef5-bbd0-79b74e10e4e0', '{"type": "text", "value": "LAB"}', 'z-lab');

INSERT INTO qie."user" VALUES ('u-admin', 'admin', '1aa63b2b-26fc-44db-9455-34dcd6c4f71a', '{"password": {"$secret": "set"}}', true, true, NULL);
INSERT INTO qie."user" VALUES ('u-analyst', 'lab-analyst', 'a38d3915-4139-4abf-8b72-02acbf189052', '{}', true, false, NULL);
INSERT INTO qie."user" VALUES ('u-errors', 'error-desk', 'aa96c4bf-f91d-4460-951c-e0aa16c7ccf6', '{}', true, false, NULL);
INSERT INTO qie."user" VALUES ('u-gone', 'disabled-admin', '59ac510b-4f15-44d0-99ec-86ec5c758f89', '{}', false, true, NULL);
INSERT INTO qie."user" VALUES ('u-none', 'no-access', '05d23c86-0f34-415a-b885-a1d57be6ef79', '{}', true, false, NULL);

INSERT INTO qie.ws_connection VALUES ('ws-fhir', 'FHIR', 'bb1351e5-224e-47a9-b790-1253e8a30e2b', '{"headers": [{"name": "Accept", "value": "application/fhir+json"}, {"name": "Authorization", "value": {"$secret": "set"}}], "vendorBlob": "CANARY-unknown", "endpointUrl": "https://fhir.example.org/r4", "sslPrivateKey": {"id": "key-lab"}}', 'z-lab');

INSERT INTO qie.zone VALUES ('z-lab', 'Lab', '0795e755-bf82-43fd-9064-561f855805c0', '{}');
INSERT INTO qie.zone VALUES ('z-research', 'Research', '5df1704e-3716-4142-afd6-b4d3bfb120fd', '{}');
INSERT INTO qie.zone VALUES ('test:z-lab', 'Lab', 'e5457a71-140d-4095-b6f6-08dc39be0edc', '{}');

INSERT INTO qie_mcp.annotation VALUES ('channel', 'ch-adt', '{"notes": "Feeds the LIS"}');

INSERT INTO qie_mcp.journal OVERRIDING SYSTEM VALUE VALUES (1, '5f3a269b-d646-4fd1-af05-226152f0a5f4', '2027-01-02 16:03:02.6465+00', 'qie', 'root', 'import', '{testdata/site.json}', 24, '2022-11-01 00:00:00+00', '{"user \"admin\" can sign in","user \"admin\" becomes an administrator","user \"lab-analyst\" can sign in","user \"error-desk\" can sign in","user \"disabled-admin\" is added, disabled","user \"disabled-admin\" becomes an administrator","user \"no-access\" can sign in","user \"error-desk\" gains manage_errors in zone \"Lab\"","role \"Lab team\" gains view in zone \"Lab\"","user \"lab-analyst\" gains the role \"Lab team\""}', NULL);
INSERT INTO qie_mcp.journal OVERRIDING SYSTEM VALUE VALUES (2, '34b17089-0270-4eb2-8be6-f711511d47a9', '2027-01-02 16:03:02.72944+00', 'qie', 'root', 'import', '{site.json}', 1, '2022-11-20 00:00:00+00', '{}', NULL);
INSERT INTO qie_mcp.journal OVERRIDING SYSTEM VALUE VALUES (3, '07985740-4dcb-4262-a671-ba5867d8ceef', '2027-01-02 16:03:02.811003+00', 'qie', 'root', 'import', '{testdata/lab.xml}', 2, '2022-11-21 00:00:00+00', '{}', NULL);
INSERT INTO qie_mcp.journal OVERRIDING SYSTEM VALUE VALUES (4, '07c7173b-3b3d-4f3d-a8c6-495293a9eda3', '2027-01-02 16:03:24.250252+00', 'qie', 'root', 'import', '{notes.yaml}', 1, '2022-11-22 00:00:00+00', '{}', NULL);
INSERT INTO qie_mcp.journal OVERRIDING SYSTEM VALUE VALUES (5, 'e879764e-bba4-4515-a534-1ff1705ef524', '2027-01-02 16:03:24.31382+00', 'qie', 'root', 'revoke', '{}', 1, '2027-01-02 16:03:24.308525+00', '{"user \"error-desk\" loses manage_errors in zone \"Lab\""}', NULL);

INSERT INTO qie_mcp.key VALUES (true, '\xe12ca7408c534d8bacc0a21a67270384f3f6f99115c74f1fb798337e6e315cb1');

INSERT INTO qie_mcp.revocation VALUES ('zone', 'z-lab', 'user', 'u-errors', 'view', false);
INSERT INTO qie_mcp.revocation VALUES ('zone', 'z-lab', 'user', 'u-errors', 'edit', false);
INSERT INTO qie_mcp.revocation VALUES ('zone', 'z-lab', 'user', 'u-errors', 'manage_errors', true);

INSERT INTO qie_mcp.schema_migrations VALUES (5, false);

INSERT INTO qie_mcp.stamp VALUES ('token', 6945210478440577506, 1);
INSERT INTO qie_mcp.stamp VALUES ('key', 1061232019627993752, 1);
INSERT INTO qie_mcp.stamp VALUES ('ssl_certificate', -7680124583372386902, 1);
INSERT INTO qie_mcp.stamp VALUES ('channel_status', 3776517636042129907, 1);
INSERT INTO qie_mcp.stamp VALUES ('published_mapping', -7089296299846961777, 1);
INSERT INTO qie_mcp.stamp VALUES ('published_function', 2187362900896146280, 1);
INSERT INTO qie_mcp.stamp VALUES ('system_variable', 4248276918861582272, 1);
INSERT INTO qie_mcp.stamp VALUES ('ws_connection', 6955156479123417438, 1);
INSERT INTO qie_mcp.stamp VALUES ('db_connection', 3320099146828265652, 1);
INSERT INTO qie_mcp.stamp VALUES ('dicom_connection', 1301059457370183441, 1);
INSERT INTO qie_mcp.stamp VALUES ('html_form', 7670122374521465765, 1);
INSERT INTO qie_mcp.stamp VALUES ('ssl_private_key', 57575858182061903, 1);
INSERT INTO qie_mcp.stamp VALUES ('package', -8452857133148226741, 1);
INSERT INTO qie_mcp.stamp VALUES ('system_config', -5084914177578966766, 1);
INSERT INTO qie_mcp.stamp VALUES ('user', 8869759387913536926, 1);
INSERT INTO qie_mcp.stamp VALUES ('role', -7564696329840441490, 1);
INSERT INTO qie_mcp.stamp VALUES ('role_grant', 8665796499994920621, 1);
INSERT INTO qie_mcp.stamp VALUES ('membership', -5745095526078838111, 1);
INSERT INTO qie_mcp.stamp VALUES ('zone', 3168763477131864858, 1);
INSERT INTO qie_mcp.stamp VALUES ('channel', 3903366643254876522, 1);
INSERT INTO qie_mcp.stamp VALUES ('zone_origin', -7088807826898331191, 1);
INSERT INTO qie_mcp.stamp VALUES ('zone_import', 5198020678179376318, 1);
INSERT INTO qie_mcp.stamp VALUES ('annotation', 4654983247331921893, 1);
INSERT INTO qie_mcp.stamp VALUES ('user_grant', 6748409069948456269, 1);
INSERT INTO qie_mcp.stamp VALUES ('journal', 4193463847753399964, 1);

INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (3647148523724159710, 1, '1970-01-01 00:00:00+00', '5990f2d9-edfd-4249-a560-5a5508ceb1d4', 'system_config', 'live', '', NULL, '', 'System Configuration', NULL, '{}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (3647148523724159710, 2, '2022-11-01 00:00:00+00', '2e96010d-70b8-4d89-94e5-3563230ab8c0', 'system_config', 'live', '', NULL, '', 'System Configuration', NULL, '{"smtpHost": "mail.example.org", "smtpPassword": {"$secret": "set"}, "mcpMaxPageSize": 100, "mcpReadCapBytes": 32768, "mcpReturnMessageContent": false}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (8163525986865473965, 3, '2022-11-01 00:00:00+00', '07b4d37c-af3e-437e-8fe3-135c57598dbf', 'package', 'pkg-lab', 'z-lab', NULL, '', 'Lab basics', NULL, '{"members": [{"id": "pf-mrn", "type": "published_function"}], "release": "1.0"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (7500695286260719761, 4, '2022-11-01 00:00:00+00', '2616e770-7746-47f6-a75a-0a43980d30a5', 'ssl_private_key', 'key-lab', 'z-lab', NULL, '', 'Lab client key', NULL, '{"password": {"$secret": "set"}, "algorithm": "RSA", "privateKey": {"$secret": "set"}}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (6399697101665390176, 5, '2022-11-01 00:00:00+00', 'c2410fe2-bea2-405f-b653-b21e9abdddc4', 'html_form', 'form-fix', 'z-lab', NULL, '', 'Fix MRN', NULL, '{"html": "<input name=\"mrn\">"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (4973234118308435511, 6, '2022-11-01 00:00:00+00', 'b40d1f06-587d-4c24-b280-16c0795bac2d', 'dicom_connection', 'dc-pacs', 'z-lab', NULL, '', 'PACS', NULL, '{"host": "pacs.example.org", "port": 104, "useTls": false, "aeTitle": "PACS1"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (2004813547758279938, 7, '2022-11-01 00:00:00+00', '7191aac2-8532-4b59-bc58-dad27e9ebe7e', 'db_connection', 'db-lis', 'z-lab', NULL, '', 'LIS', NULL, '{"url": "jdbc:postgresql://lis.example.org/lis?user=qie&password=CANARY-url", "driver": "org.postgresql.Driver", "password": {"$secret": "set"}, "username": "qie"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (377255775092620479, 8, '2022-11-01 00:00:00+00', '8390cb4a-b080-4d19-8228-11c5ce3fd5ce', 'ws_connection', 'ws-fhir', 'z-lab', NULL, '', 'FHIR', NULL, '{"headers": [{"name": "Accept", "value": "application/fhir+json"}, {"name": "Authorization", "value": {"$secret": "set"}}], "vendorBlob": "CANARY-unknown", "endpointUrl": "https://fhir.example.org/r4", "sslPrivateKey": {"id": "key-lab"}}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (8539279386129885406, 9, '2022-11-01 00:00:00+00', '3766c324-5d24-44fb-9e0a-a4af7f12a035', 'system_variable', 'v-codes', 'z-lab', NULL, '', 'TestCodes', NULL, '{"type": "table", "value": "local,loinc\nGLU,2345-7\n"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (7349755623548948090, 10, '2022-11-01 00:00:00+00', '63eba785-b0ec-42b0-ab9c-ef951532c986', 'system_variable', 'v-prefix', 'z-lab', NULL, '', 'MRN_PREFIX', NULL, '{"type": "text", "value": "LAB"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (4487102753945333769, 11, '2022-11-01 00:00:00+00', '6c2c9b87-89bd-49af-9f8f-3095ac3afe2d', 'system_variable', 'v-pass', 'z-lab', NULL, '', 'DB_PASSWORD', NULL, '{"type": "text", "value": {"$secret": "set"}}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (2211884494670878263, 12, '2022-11-01 00:00:00+00', '9aeb8d97-deea-438a-a466-ffaf84cb2e4a', 'published_function', 'pf-mrn', 'z-lab', NULL, '', 'formatMRN', NULL, '{"script": "function formatMRN(mrn) {\n  return qie.getVariable(''MRN_PREFIX'') + mrn;\n}", "parameters": [{"name": "mrn"}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (7900868950238639838, 13, '2022-11-01 00:00:00+00', 'b6f25df6-d863-4ee1-a563-8d2d43504cee', 'published_mapping', 'pm-study', 'z-research', NULL, '', 'Study de-identification', NULL, '{"functions": []}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (890177301620295275, 14, '2022-11-01 00:00:00+00', 'edbf5c5a-1708-4bc3-8d6f-f19f359d7507', 'published_mapping', 'pm-patient', 'z-lab', NULL, '', 'Patient to LIS', NULL, '{"functions": [{"id": "f-pm-1", "$kind": "mapping_function.custom", "script": "message.setNode(''PID-3'', formatMRN(source.getNode(''PID-3'')));", "description": "Format the MRN"}, {"id": "f-pm-2", "$kind": "mapping_function.table_lookup", "systemVariable": {"id": "v-codes"}}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (8577456976728841736, 15, '2022-11-01 00:00:00+00', 'ae39bbd4-79bc-419a-9514-f7bbab71836c', 'channel', 'ch-decoys', 'z-lab', NULL, '', 'decoys', NULL, '{"nodes": [{"id": "n-d2", "index": 2, "nodeType": "mapping", "functions": [{"id": "f-d1", "$kind": "mapping_function.custom", "script": "// formatMRN(x)\nutil.formatMRN(x); formatMRN2(x);", "description": "Comment, property, longer name"}, {"id": "f-d2", "$kind": "mapping_function.custom", "script": "function run(formatMRN) { return formatMRN(1); }", "description": "Shadowed"}, {"id": "f-d3", "$kind": "mapping_function.custom", "script": "if (formatMRN(x) {", "description": "Broken"}], "inputNode": true}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (1035839920611599365, 16, '2022-11-01 00:00:00+00', 'abd0a111-e61b-473f-a661-919c7d2a54f2', 'channel', 'ch-study', 'z-research', NULL, '', 'Study export', NULL, '{"nodes": [{"id": "n-s2", "index": 2, "nodeType": "mapping", "functions": [{"id": "f-s1", "$kind": "mapping_function.custom", "script": "formatMRN(''1'');", "description": "Format"}], "inputNode": true}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (73212596135200645, 17, '2022-11-01 00:00:00+00', '2557d42f-b58c-4ddd-bd74-f7bfcf0f7c3f', 'channel', 'ch-adt', 'z-lab', NULL, '', 'ADT In', NULL, '{"port": 6661, "nodes": [{"id": "n-2", "fail": [{"id": "n-7", "index": 7}], "pass": [{"id": "n-3", "index": 3}], "index": 2, "nodeType": "condition", "inputNode": true, "conditions": [{"id": "c-1", "$kind": "condition.standard", "value": "ADT", "fieldId": "MSH-9.1", "operator": 1}]}, {"id": "n-3", "pass": [{"id": "n-4", "index": 4}], "index": 3, "nodeType": "mapping", "functions": [{"id": "f-1", "$kind": "mapping_function.custom", "script": "for each (var id in ids..identifier) {\n  message.setNode(''PID-3'', formatMRN(id.@value));\n}", "description": "Normalise MRN"}, {"id": "f-2", "$kind": "mapping_function.custom", "script": "var password = ''CANARY-script'';\nquery.doQuery(''LIS'', true);", "description": "Log in"}]}, {"id": "n-4", "pass": [{"id": "n-5", "index": 5}], "index": 4, "nodeType": "mapping", "publishedMapping": {"id": "pm-patient"}}, {"id": "n-5", "pass": [{"id": "n-6", "index": 6}], "index": 5, "nodeType": "mapping", "publishedMapping": {"id": "pm-study"}}, {"id": "n-6", "host": "lis.example.org", "port": 6662, "index": 6, "useTls": false, "nodeType": "destination", "password": {"$secret": "set"}, "messageDestination": "llp_socket"}, {"id": "n-7", "index": 7, "nodeType": "destination", "messageDestination": "discard"}], "messageType": "hl7", "channelCache": [{"key": "lastPatient", "value": "CANARY-cache"}], "messageSource": "llp_socket", "sampleMessages": [{"body": "MSH|^~\\&|\rPID|1||1||CANARY-sample", "description": "A01"}], "scriptVariables": [{"name": "mrn", "value": "CANARY-script-variable"}], "scheduledScripts": [{"name": "Nightly", "schedule": "0 0 2 * * ?", "scriptEncrypted": "qie.info(''Grüße 🏥'');"}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (5530696853221151035, 18, '2022-11-01 00:00:00+00', 'ff8b4566-7a06-4a9f-9edd-03c96cafc9f9', 'role', 'r-lab', '', NULL, '', 'Lab team', NULL, '{"administrator": false}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (5071083293528963721, 19, '2022-11-01 00:00:00+00', 'eb9b41bd-c7a8-4c30-b114-35d11d867956', 'user', 'u-none', '', NULL, '', 'no-access', NULL, '{"roles": [], "enabled": true, "administrator": false}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (4157841487163444010, 20, '2022-11-01 00:00:00+00', 'aa430a3c-a3cb-4721-ae10-c6497bf00fb9', 'user', 'u-analyst', '', NULL, '', 'lab-analyst', NULL, '{"roles": [{"id": "r-lab"}], "enabled": true, "administrator": false}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (3121595804522868063, 21, '2022-11-01 00:00:00+00', '818e3c18-ea6e-43dc-9cf6-127fdc83d6c0', 'user', 'u-errors', '', NULL, '', 'error-desk', NULL, '{"roles": [], "enabled": true, "administrator": false}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (5031785584682994529, 22, '2022-11-01 00:00:00+00', '32534296-2692-499f-a19a-cae8214c13ec', 'user', 'u-gone', '', NULL, '', 'disabled-admin', NULL, '{"roles": [], "enabled": false, "administrator": true}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (6871619533084804412, 23, '2022-11-01 00:00:00+00', '9e0c8876-cd75-49a1-81a1-3687e9bbc422', 'user', 'u-admin', '', NULL, '', 'admin', NULL, '{"roles": [], "enabled": true, "password": {"$secret": "set"}, "administrator": true}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (6390327062089967260, 24, '2022-11-01 00:00:00+00', '0354ae47-3c5f-4027-836d-ba88a1cbed67', 'zone', 'z-research', '', NULL, '', 'Research', NULL, '{"roles": [], "users": []}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (5714535691378604209, 25, '2022-11-01 00:00:00+00', '0c1b553d-4947-48b1-843a-482574a66247', 'zone', 'z-lab', '', NULL, '', 'Lab', NULL, '{"roles": [{"id": "r-lab", "permissions": ["view"]}], "users": [{"id": "u-errors", "permissions": ["manage_errors"]}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (73212596135200645, 26, '2022-11-20 00:00:00+00', '77a60b01-3496-421a-9947-70e92d5c0cff', 'channel', 'ch-adt', 'z-lab', NULL, '', 'ADT In', NULL, '{"port": 6662, "nodes": [{"id": "n-2", "fail": [{"id": "n-7", "index": 7}], "pass": [{"id": "n-3", "index": 3}], "index": 2, "nodeType": "condition", "inputNode": true, "conditions": [{"id": "c-1", "$kind": "condition.standard", "value": "ADT", "fieldId": "MSH-9.1", "operator": 1}]}, {"id": "n-3", "pass": [{"id": "n-4", "index": 4}], "index": 3, "nodeType": "mapping", "functions": [{"id": "f-1", "$kind": "mapping_function.custom", "script": "for each (var id in ids..identifier) {\n  message.setNode(''PID-3'', formatMRN(id.@value));\n}", "description": "Normalise MRN"}, {"id": "f-2", "$kind": "mapping_function.custom", "script": "var password = ''CANARY-script'';\nquery.doQuery(''LIS'', true);", "description": "Log in"}]}, {"id": "n-4", "pass": [{"id": "n-5", "index": 5}], "index": 4, "nodeType": "mapping", "publishedMapping": {"id": "pm-patient"}}, {"id": "n-5", "pass": [{"id": "n-6", "index": 6}], "index": 5, "nodeType": "mapping", "publishedMapping": {"id": "pm-study"}}, {"id": "n-6", "host": "lis.example.org", "port": 6662, "index": 6, "useTls": false, "nodeType": "destination", "password": {"$secret": "set"}, "messageDestination": "llp_socket"}, {"id": "n-7", "index": 7, "nodeType": "destination", "messageDestination": "discard"}], "messageType": "hl7", "channelCache": [{"key": "lastPatient", "value": "CANARY-cache"}], "messageSource": "llp_socket", "sampleMessages": [{"body": "MSH|^~\\&|\rPID|1||1||CANARY-sample", "description": "A01"}], "scriptVariables": [{"name": "mrn", "value": "CANARY-script-variable"}], "scheduledScripts": [{"name": "Nightly", "schedule": "0 0 2 * * ?", "scriptEncrypted": "qie.info(''Grüße 🏥'');"}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (4134615807238949238, 27, '2022-11-21 00:00:00+00', '34aed430-18a6-43f0-a8bf-5e823a28328e', 'channel', 'test:ch-orders', 'test:z-lab', NULL, 'test', 'Orders In', NULL, '{"port": 6670, "nodes": [{"id": "n-2", "pass": [{"id": "n-3", "index": 3}], "index": 2, "nodeType": "mapping", "functions": [{"id": "f-1", "$kind": "mapping_function.custom", "script": "message.setNode(''MSH-5'', ''LIS'');", "description": "Set the receiver"}], "inputNode": true, "description": "Tidy"}, {"id": "n-3", "index": 3, "nodeType": "destination", "messageDestination": "discard"}], "enabled": true, "messageType": "hl7", "messageSource": "llp_socket"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (5741584479867128711, 28, '2022-11-21 00:00:00+00', 'd7d32e14-5e9d-45da-9857-f848d0d66c3e', 'zone', 'test:z-lab', '', NULL, 'test', 'Lab', NULL, '{"roles": [], "users": [], "environment": "test"}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (73212596135200645, 29, '2022-11-22 00:00:00+00', 'c50dc3da-9471-4c86-b57c-a563e63fcd07', 'channel', 'ch-adt', 'z-lab', NULL, '', 'ADT In', '{"notes": "Feeds the LIS"}', '{"port": 6662, "nodes": [{"id": "n-2", "fail": [{"id": "n-7", "index": 7}], "pass": [{"id": "n-3", "index": 3}], "index": 2, "nodeType": "condition", "inputNode": true, "conditions": [{"id": "c-1", "$kind": "condition.standard", "value": "ADT", "fieldId": "MSH-9.1", "operator": 1}]}, {"id": "n-3", "pass": [{"id": "n-4", "index": 4}], "index": 3, "nodeType": "mapping", "functions": [{"id": "f-1", "$kind": "mapping_function.custom", "script": "for each (var id in ids..identifier) {\n  message.setNode(''PID-3'', formatMRN(id.@value));\n}", "description": "Normalise MRN"}, {"id": "f-2", "$kind": "mapping_function.custom", "script": "var password = ''CANARY-script'';\nquery.doQuery(''LIS'', true);", "description": "Log in"}]}, {"id": "n-4", "pass": [{"id": "n-5", "index": 5}], "index": 4, "nodeType": "mapping", "publishedMapping": {"id": "pm-patient"}}, {"id": "n-5", "pass": [{"id": "n-6", "index": 6}], "index": 5, "nodeType": "mapping", "publishedMapping": {"id": "pm-study"}}, {"id": "n-6", "host": "lis.example.org", "port": 6662, "index": 6, "useTls": false, "nodeType": "destination", "password": {"$secret": "set"}, "messageDestination": "llp_socket"}, {"id": "n-7", "index": 7, "nodeType": "destination", "messageDestination": "discard"}], "messageType": "hl7", "channelCache": [{"key": "lastPatient", "value": "CANARY-cache"}], "messageSource": "llp_socket", "sampleMessages": [{"body": "MSH|^~\\&|\rPID|1||1||CANARY-sample", "description": "A01"}], "scriptVariables": [{"name": "mrn", "value": "CANARY-script-variable"}], "scheduledScripts": [{"name": "Nightly", "schedule": "0 0 2 * * ?", "scriptEncrypted": "qie.info(''Grüße 🏥'');"}]}');
INSERT INTO qie_mcp.state OVERRIDING SYSTEM VALUE VALUES (5714535691378604209, 30, '2027-01-02 16:03:24.308525+00', '0832af55-7ce6-41f9-ae5d-0739ebfd8506', 'zone', 'z-lab', '', NULL, '', 'Lab', NULL, '{"roles": [{"id": "r-lab", "permissions": ["view"]}], "users": []}');

INSERT INTO qie_mcp.tracked VALUES ('system_config', 'live', 3647148523724159710, 'xeJltLXC+MHKsDjDTra6', NULL);
INSERT INTO qie_mcp.tracked VALUES ('package', 'pkg-lab', 8163525986865473965, 'Td04C3BpQmPeh8x6tcv0', NULL);
INSERT INTO qie_mcp.tracked VALUES ('ssl_private_key', 'key-lab', 7500695286260719761, 'Afi1mQyZRLfpLatjMcaa', NULL);
INSERT INTO qie_mcp.tracked VALUES ('html_form', 'form-fix', 6399697101665390176, 'WzwxUdyqfwvXQDqRcW4O', NULL);
INSERT INTO qie_mcp.tracked VALUES ('dicom_connection', 'dc-pacs', 4973234118308435511, 'c2u97oL3kwmZEGsOfpbe', NULL);
INSERT INTO qie_mcp.tracked VALUES ('db_connection', 'db-lis', 2004813547758279938, 'vCSgouzw1O/Vc7HBangD', NULL);
INSERT INTO qie_mcp.tracked VALUES ('ws_connection', 'ws-fhir', 377255775092620479, '0AnZVqgHNNAx8eUqYuRF', NULL);
INSERT INTO qie_mcp.tracked VALUES ('system_variable', 'v-codes', 8539279386129885406, 'j2tDGLNvjtgllHjniMUB', NULL);
INSERT INTO qie_mcp.tracked VALUES ('system_variable', 'v-prefix', 7349755623548948090, 'zLwS2DmzmTPBIX6iTAS4', NULL);
INSERT INTO qie_mcp.tracked VALUES ('system_variable', 'v-pass', 4487102753945333769, 'vec2ExJf4zQfhCbx1DIT', NULL);
INSERT INTO qie_mcp.tracked VALUES ('published_function', 'pf-mrn', 2211884494670878263, 'q+z1Xfo2OML9McQI/TEk', NULL);
INSERT INTO qie_mcp.tracked VALUES ('published_mapping', 'pm-study', 7900868950238639838, 'jakLgng78LzxPU12caqd', NULL);
INSERT INTO qie_mcp.tracked VALUES ('published_mapping', 'pm-patient', 890177301620295275, 'TF1nEJJ3WCWbRbdUXh9E', NULL);
INSERT INTO qie_mcp.tracked VALUES ('channel', 'ch-decoys', 8577456976728841736, '8M6hMGVXWMyiTtRX9DYl', NULL);
INSERT INTO qie_mcp.tracked VALUES ('channel', 'ch-study', 1035839920611599365, 'xFpbVtAJ9uVs/Lgi5Xpv', NULL);
INSERT INTO qie_mcp.tracked VALUES ('role', 'r-lab', 5530696853221151035, '+yVR2bP3HgufdnkoimMM', NULL);
INSERT INTO qie_mcp.tracked VALUES ('user', 'u-none', 5071083293528963721, '2RPPZm/j/OzucocaOp4r', NULL);
INSERT INTO qie_mcp.tracked VALUES ('user', 'u-analyst', 4157841487163444010, 'cKJHhh90Dxdzj9rq7ruo', NULL);
INSERT INTO qie_mcp.tracked VALUES ('user', 'u-errors', 3121595804522868063, 'mR89Sbj/Ma9V3v/UhNL1', NULL);
INSERT INTO qie_mcp.tracked VALUES ('user', 'u-gone', 5031785584682994529, '5JZky9wdtMdzHBhMwQL3', NULL);
INSERT INTO qie_mcp.tracked VALUES ('user', 'u-admin', 6871619533084804412, 'DSrkiOZ5fapyTk533x+g', NULL);
INSERT INTO qie_mcp.tracked VALUES ('zone', 'z-research', 6390327062089967260, 'dIt+vBKXx7lz3wmuXesr', NULL);
INSERT INTO qie_mcp.tracked VALUES ('channel', 'test:ch-orders', 4134615807238949238, 'e9mJwygivhzir2k6ts5f', NULL);
INSERT INTO qie_mcp.tracked VALUES ('zone', 'test:z-lab', 5741584479867128711, '4jW6AKllhFFteo7y1f96', NULL);
INSERT INTO qie_mcp.tracked VALUES ('channel', 'ch-adt', 73212596135200645, 'fSVPZFIqueBK+Sm6ODWw', NULL);
INSERT INTO qie_mcp.tracked VALUES ('zone', 'z-lab', 5714535691378604209, 'zJ3rSChFylxBxZ81qJPZ', NULL);

INSERT INTO qie_mcp.zone_import VALUES ('z-lab', '2027-01-02 16:03:02.694715+00');
INSERT INTO qie_mcp.zone_import VALUES ('z-research', '2027-01-02 16:03:02.694715+00');
INSERT INTO qie_mcp.zone_import VALUES ('test:z-lab', '2027-01-02 16:03:02.775245+00');

INSERT INTO qie_mcp.zone_origin VALUES ('z-lab', '', NULL);
INSERT INTO qie_mcp.zone_origin VALUES ('z-research', '', NULL);
INSERT INTO qie_mcp.zone_origin VALUES ('test:z-lab', 'test', '2022-11-21 00:00:00+00');

SELECT pg_catalog.setval('qie_mcp.journal_id_seq', 5, true);

SELECT pg_catalog.setval('qie_mcp.state_serial_seq', 30, true);

ALTER TABLE ONLY qie.channel
    ADD CONSTRAINT channel_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.channel_status
    ADD CONSTRAINT channel_status_pkey PRIMARY KEY (channel_id);

ALTER TABLE ONLY qie.db_connection
    ADD CONSTRAINT db_connection_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.dicom_connection
    ADD CONSTRAINT dicom_connection_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.html_form
    ADD CONSTRAINT html_form_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.membership
    ADD CONSTRAINT membership_pkey PRIMARY KEY (user_id, role_id);

ALTER TABLE ONLY qie.package
    ADD CONSTRAINT package_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.published_function
    ADD CONSTRAINT published_function_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.published_mapping
    ADD CONSTRAINT published_mapping_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.role_grant
    ADD CONSTRAINT role_grant_pkey PRIMARY KEY (zone_id, role_id, permission);

ALTER TABLE ONLY qie.role
    ADD CONSTRAINT role_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.ssl_certificate
    ADD CONSTRAINT ssl_certificate_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.ssl_private_key
    ADD CONSTRAINT ssl_private_key_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.system_config
    ADD CONSTRAINT system_config_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.system_variable
    ADD CONSTRAINT system_variable_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.user_grant
    ADD CONSTRAINT user_grant_pkey PRIMARY KEY (zone_id, user_id, permission);

ALTER TABLE ONLY qie."user"
    ADD CONSTRAINT user_name_key UNIQUE (name) DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY qie."user"
    ADD CONSTRAINT user_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie."user"
    ADD CONSTRAINT user_subject_key UNIQUE (subject) DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY qie.ws_connection
    ADD CONSTRAINT ws_connection_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie.zone
    ADD CONSTRAINT zone_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie_mcp.annotation
    ADD CONSTRAINT annotation_pkey PRIMARY KEY (type, id);

ALTER TABLE ONLY qie_mcp.former_id
    ADD CONSTRAINT former_id_pkey PRIMARY KEY (type, id);

ALTER TABLE ONLY qie_mcp.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie_mcp.kept_revision
    ADD CONSTRAINT kept_revision_pkey PRIMARY KEY (type, id);

ALTER TABLE ONLY qie_mcp.key
    ADD CONSTRAINT key_pkey PRIMARY KEY (only_row);

ALTER TABLE ONLY qie_mcp.revocation
    ADD CONSTRAINT revocation_pkey PRIMARY KEY (owner_type, owner_id, listed_type, listed_id, permission);

ALTER TABLE ONLY qie_mcp.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (version);

ALTER TABLE ONLY qie_mcp.stamp
    ADD CONSTRAINT stamp_pkey PRIMARY KEY (table_name, slot);

ALTER TABLE ONLY qie_mcp.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (lineage, serial);

ALTER TABLE ONLY qie_mcp.token
    ADD CONSTRAINT token_hash_key UNIQUE (hash);

ALTER TABLE ONLY qie_mcp.token
    ADD CONSTRAINT token_pkey PRIMARY KEY (id);

ALTER TABLE ONLY qie_mcp.tracked
    ADD CONSTRAINT tracked_pkey PRIMARY KEY (type, id);

ALTER TABLE ONLY qie_mcp.zone_import
    ADD CONSTRAINT zone_import_pkey PRIMARY KEY (zone_id);

ALTER TABLE ONLY qie_mcp.zone_origin
    ADD CONSTRAINT zone_origin_pkey PRIMARY KEY (zone_id);

CREATE INDEX channel_zone_id_idx ON qie.channel USING btree (zone_id);

CREATE INDEX db_connection_zone_id_idx ON qie.db_connection USING btree (zone_id);

CREATE INDEX dicom_connection_zone_id_idx ON qie.dicom_connection USING btree (zone_id);

CREATE INDEX html_form_zone_id_idx ON qie.html_form USING btree (zone_id);

CREATE INDEX package_zone_id_idx ON qie.package USING btree (zone_id);

CREATE INDEX published_function_zone_id_idx ON qie.published_function USING btree (zone_id);

CREATE INDEX published_mapping_zone_id_idx ON qie.published_mapping USING btree (zone_id);

CREATE INDEX ssl_certificate_zone_id_idx ON qie.ssl_certificate USING btree (zone_id);

CREATE INDEX ssl_private_key_zone_id_idx ON qie.ssl_private_key USING btree (zone_id);

CREATE INDEX system_variable_zone_id_idx ON qie.system_variable USING btree (zone_id);

CREATE INDEX ws_connection_zone_id_idx ON qie.ws_connection USING btree (zone_id);

CREATE INDEX former_id_lineage_idx ON qie_mcp.former_id USING btree (lineage);

CREATE INDEX state_at_serial_idx ON qie_mcp.state USING btree (at, serial);

CREATE INDEX state_type_id_idx ON qie_mcp.state USING btree (type, id);

CREATE INDEX state_zone_id_idx ON qie_mcp.state USING btree (zone_id);

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.channel FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.channel ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.channel_status FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.channel_status ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.db_connection FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.db_connection ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.dicom_connection FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.dicom_connection ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.html_form FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.html_form ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.membership FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.membership ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.package FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.package ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.published_function FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.published_function ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.published_mapping FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.published_mapping ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.role FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.role ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.role_grant FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.role_grant ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.ssl_certificate FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.ssl_certificate ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.ssl_private_key FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.ssl_private_key ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.system_config FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.system_config ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.system_variable FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.system_variable ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie."user" FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie."user" ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.user_grant FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.user_grant ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.ws_connection FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.ws_connection ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie.zone FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.zone ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.channel FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.channel ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.channel_status FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.channel_status ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.db_connection FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.db_connection ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.dicom_connection FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.dicom_connection ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.html_form FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.html_form ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.membership FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.membership ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.package FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.package ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.published_function FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.published_function ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.published_mapping FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.published_mapping ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.role FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.role ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.role_grant FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.role_grant ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.ssl_certificate FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.ssl_certificate ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.ssl_private_key FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.ssl_private_key ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.system_config FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.system_config ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.system_variable FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.system_variable ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie."user" FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie."user" ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.user_grant FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.user_grant ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.ws_connection FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.ws_connection ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie.zone FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie.zone ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.channel FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.db_connection FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.dicom_connection FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.html_form FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.package FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.published_function FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.published_mapping FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.role FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.ssl_certificate FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.ssl_private_key FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.system_config FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.system_variable FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie."user" FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.ws_connection FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_version BEFORE INSERT OR UPDATE ON qie.zone FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_version();

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie_mcp.annotation FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.annotation ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie_mcp.journal FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.journal ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie_mcp.key FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.key ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie_mcp.token FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.token ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie_mcp.zone_import FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.zone_import ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_replica_stamp AFTER INSERT OR DELETE OR UPDATE ON qie_mcp.zone_origin FOR EACH ROW EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.zone_origin ENABLE REPLICA TRIGGER qie_mcp_replica_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie_mcp.annotation FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.annotation ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie_mcp.journal FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.journal ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie_mcp.key FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.key ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie_mcp.token FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.token ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie_mcp.zone_import FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.zone_import ENABLE ALWAYS TRIGGER qie_mcp_stamp;

CREATE TRIGGER qie_mcp_stamp AFTER INSERT OR DELETE OR UPDATE OR TRUNCATE ON qie_mcp.zone_origin FOR EACH STATEMENT EXECUTE FUNCTION qie_mcp.renew_table_stamp();

ALTER TABLE qie_mcp.zone_origin ENABLE ALWAYS TRIGGER qie_mcp_stamp;

ALTER TABLE ONLY qie.channel_status
    ADD CONSTRAINT channel_status_channel_id_fkey FOREIGN KEY (channel_id) REFERENCES qie.channel(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.channel
    ADD CONSTRAINT channel_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.db_connection
    ADD CONSTRAINT db_connection_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.dicom_connection
    ADD CONSTRAINT dicom_connection_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.html_form
    ADD CONSTRAINT html_form_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.membership
    ADD CONSTRAINT membership_role_id_fkey FOREIGN KEY (role_id) REFERENCES qie.role(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.membership
    ADD CONSTRAINT membership_user_id_fkey FOREIGN KEY (user_id) REFERENCES qie."user"(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.package
    ADD CONSTRAINT package_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.published_function
    ADD CONSTRAINT published_function_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.published_mapping
    ADD CONSTRAINT published_mapping_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.role_grant
    ADD CONSTRAINT role_grant_role_id_fkey FOREIGN KEY (role_id) REFERENCES qie.role(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.role_grant
    ADD CONSTRAINT role_grant_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.ssl_certificate
    ADD CONSTRAINT ssl_certificate_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.ssl_private_key
    ADD CONSTRAINT ssl_private_key_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.system_variable
    ADD CONSTRAINT system_variable_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.user_grant
    ADD CONSTRAINT user_grant_user_id_fkey FOREIGN KEY (user_id) REFERENCES qie."user"(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.user_grant
    ADD CONSTRAINT user_grant_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie.ws_connection
    ADD CONSTRAINT ws_connection_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie_mcp.token
    ADD CONSTRAINT token_user_id_fkey FOREIGN KEY (user_id) REFERENCES qie."user"(id) ON DELETE CASCADE;

ALTER TABLE ONLY qie_mcp.zone_import
    ADD CONSTRAINT zone_import_zone_id_fkey FOREIGN KEY (zone_id) REFERENCES qie.zone(id) ON DELETE CASCADE;

