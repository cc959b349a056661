-- GitHub's own ids, by which a repository is followed through renames.
CREATE TABLE github_ids (
    repository INTEGER PRIMARY KEY REFERENCES repositories,
    github_id INTEGER NOT NULL UNIQUE,
    node_id TEXT NOT NULL
);

-- How far each repository is mined by each route.
CREATE TABLE checkpoints (
    repository INTEGER NOT NULL REFERENCES repositories,
    route TEXT NOT NULL, -- mirrored or searched
    mined_at TEXT, -- the start of the last pass that ran to its end
    complete INTEGER NOT NULL, -- whether the latest pass did, and found all that GitHub counts
    json TEXT NOT NULL,
    PRIMARY KEY (repository, route)
) WITHOUT ROWID;

-- Each issue as GitHub last listed it.
CREATE TABLE listed (
    repository INTEGER NOT NULL REFERENCES repositories,
    number INTEGER NOT NULL,
    node_id TEXT NOT NULL,
    updated_at INTEGER NOT NULL, -- seconds since 1970
    comments INTEGER NOT NULL,
    generation INTEGER NOT NULL, -- of the mirror's checkpoint; 0 if only a search has seen it
    awaits_comments INTEGER NOT NULL,
    PRIMARY KEY (repository, number)
) WITHOUT ROWID;
CREATE INDEX awaiting_comments ON listed (repository, number) WHERE awaits_comments;

-- Comments from a repository's REST list, until their threads are whole.
CREATE TABLE loose_comments (
    repository INTEGER NOT NULL REFERENCES repositories,
    number INTEGER NOT NULL,
    github_id INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (repository, number, github_id)
);

-- Comments that the corpus held and that were later gone from their thread.
CREATE TABLE deleted_comments (
    repository INTEGER NOT NULL REFERENCES repositories,
    number INTEGER NOT NULL,
    noticed_at TEXT NOT NULL,
    json TEXT NOT NULL
);

-- The log of every query.
CREATE TABLE searches (
    repository INTEGER NOT NULL REFERENCES repositories,
    generation INTEGER NOT NULL,
    json TEXT NOT NULL,
    hits TEXT NOT NULL -- a JSON array of issue numbers
);
CREATE INDEX searches_by_generation ON searches (repository, generation);

-- What an unfinished `repos discover` or `repos screen` has fetched.
CREATE TABLE fetched (
    key TEXT PRIMARY KEY,
    json TEXT NOT NULL
);
