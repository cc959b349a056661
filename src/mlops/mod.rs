//! Detects MLOps and LLMOps tools.
