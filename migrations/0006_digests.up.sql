-- Each object as a server holds it in memory, redacted and analysed, so that a server need not work
-- that out at every start. A tag stands for the row, the catalog and the program that a digest was made
-- from. Any row may be deleted at any time, so none is worth logging or replicating.
CREATE UNLOGGED TABLE qie_mcp.digest (
    tag    text COLLATE "C" PRIMARY KEY,
    packed bytea NOT NULL
);

-- It is compressed already.
ALTER TABLE qie_mcp.digest ALTER packed SET STORAGE EXTERNAL;
