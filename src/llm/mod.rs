//! Language models behind OpenAI-compatible endpoints: what they are asked, and what they answer.

pub mod chat;
pub mod endpoint;
pub mod prescreen;
pub mod prompt;
pub mod question;
pub mod reader;
pub mod reply;
pub mod shorten;
pub mod tokens;
