-- What the protocol's rules make of each issue. docs/filter.md shows how to query the JSON.
CREATE TABLE assessments (
    issue INTEGER PRIMARY KEY REFERENCES issues ON DELETE CASCADE,
    drop_reason TEXT, -- null if the criteria keep the issue; the frame is applied on reading
    json TEXT NOT NULL
);
