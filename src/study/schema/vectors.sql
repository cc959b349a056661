-- The cache of embeddings.
CREATE TABLE vectors (
    model TEXT NOT NULL, -- its name, and each setting that changes a vector
    text_hash TEXT NOT NULL, -- the SHA-256 of the embedded text, in hexadecimal
    vector BLOB NOT NULL, -- little-endian 32-bit floats, of length 1
    UNIQUE (model, text_hash)
);
