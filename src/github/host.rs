//! Where the API is, and the token for it.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use url::Url;

use crate::http::{Secret, is_loopback};

const VARIABLE: &str = "GITHUB_API_URL";
const GITHUB_API: &str = "https://api.github.com";

#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    /// Ends in a slash.
    pub rest: Url,
    pub graphql: Url,
}

/// A token, with the words that tell a person where it came from.
pub struct Token {
    pub secret: Secret,
    pub source: &'static str,
}

impl Host {
    pub fn from_environment() -> Result<Self> {
        let address = std::env::var(VARIABLE).unwrap_or_default();
        let address = Some(address.trim()).filter(|address| !address.is_empty());
        Self::parse(address.unwrap_or(GITHUB_API)).with_context(|| {
            format!(
                "{VARIABLE} cannot be used; write it as {GITHUB_API} or https://HOST/api/v3, or unset it"
            )
        })
    }

    pub fn parse(address: &str) -> Result<Self> {
        let url = Url::parse(address).context("it is not a web address")?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "it does not start with https://"
        );
        ensure!(
            url.username().is_empty() && url.password().is_none() && url.query().is_none(),
            "it holds a login or a query, and a token belongs in GH_TOKEN"
        );
        ensure!(
            !matches!(url.host_str(), Some("github.com" | "www.github.com")),
            "it is the address of GitHub's web pages"
        );
        let path = url.path().trim_end_matches('/').to_owned();
        let at = |path: String| {
            let mut url = url.clone();
            url.set_path(&path);
            url
        };
        // Enterprise Server has GraphQL beside `/api/v3`, not under it.
        let root = path.strip_suffix("/v3").unwrap_or(&path);
        Ok(Self {
            graphql: at(format!("{root}/graphql")),
            rest: at(format!("{path}/")),
        })
    }

    /// The host with its port, for messages and the log.
    pub fn name(&self) -> &str {
        self.rest.authority()
    }

    /// The token in the environment, or else that of the `gh` login for this host.
    pub fn token(&self) -> Result<Option<Token>> {
        let web_host = self.name().strip_prefix("api.").unwrap_or(self.name());
        let is_server = web_host != "github.com" && !web_host.ends_with(".ghe.com");
        let variables = ["GH_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"];
        let from = |source| Secret::from_env(source).map(|secret| Token { secret, source });
        let token = (variables.into_iter().skip(usize::from(!is_server)))
            .find_map(from)
            .or_else(|| gh_login(web_host));
        ensure!(
            token.is_none() || self.rest.scheme() == "https" || is_loopback(&self.rest),
            "{VARIABLE} starts with http://, which would send the token unencrypted; use https://"
        );
        Ok(token)
    }
}

fn gh_login(web_host: &str) -> Option<Token> {
    let output = Command::new("gh")
        .args(["auth", "token", "--hostname", web_host])
        .stdin(Stdio::null())
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    Some(Token {
        secret: Secret::new(std::str::from_utf8(&output.stdout).ok()?)?,
        source: "the `gh` login",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_host_has_its_graphql_address() {
        for (address, rest, graphql) in [
            ("https://api.github.com", "/", "/graphql"),
            ("https://api.acme.ghe.com/", "/", "/graphql"),
            ("https://git.example/api/v3/", "/api/v3/", "/api/graphql"),
        ] {
            let host = Host::parse(address).unwrap();
            assert_eq!((host.rest.path(), host.graphql.path()), (rest, graphql));
        }
        for address in [
            "api.github.com",
            "https://me:pw@x.example",
            "https://github.com",
        ] {
            assert!(Host::parse(address).is_err(), "{address}");
        }
    }
}
