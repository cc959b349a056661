-- What the protocol's rules make of each issue.
CREATE TABLE assessments (
    issue INTEGER PRIMARY KEY REFERENCES issues ON DELETE CASCADE,
    drop_reason TEXT,
    json TEXT NOT NULL
);
