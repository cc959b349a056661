//! Stage 01: mines GitHub.

pub mod freeze;
mod job;
mod mirror;
mod search;
mod standing;
mod threads;

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use jiff::Timestamp;
use serde::Serialize;

use crate::domain::collection::{Api, Coverage, Event, Failure, Identity, Route, Tally};
use crate::domain::repository::{Choice, Membership};
use crate::domain::table::counted;
use crate::github::{self, Budget, Client, Survey, Target};
use crate::progress::{self, Progress};
use crate::study::Study;
use crate::study::collections::NameTaken;
use job::Job;
use search::Plan;
pub use standing::standing;

pub struct Options {
    /// The repositories to mine; every included one if empty.
    pub repositories: Vec<String>,
    /// [`Route::Mirrored`] or [`Route::Searched`].
    pub route: Route,
    /// Reads everything again, and not only what changed.
    pub full: bool,
    /// Leaves GraphQL alone even with a token.
    pub rest: bool,
}

/// How the mining of one repository ended.
#[derive(Debug, Serialize)]
pub struct Mined {
    pub repo: String,
    /// What the corpus now holds of it.
    pub issues: usize,
    pub comments: usize,
    #[serde(flatten)]
    pub tally: Tally,
    pub failure: Option<String>,
}

pub struct Summary {
    pub repositories: Vec<Mined>,
    pub usage: github::Usage,
}

/// What mining one repository will take.
#[derive(Debug, Serialize)]
pub struct Price {
    pub repo: String,
    /// The issues to read, where that is known.
    pub issues: Option<usize>,
    /// An estimate for a mirror. For a search, the count if no cell can be skipped.
    pub requests: usize,
    /// The share of an hour's quota on github.com that the requests use.
    pub quota_hours: f64,
    pub failure: Option<String>,
}

/// One run over many repositories.
struct Miner<'a> {
    study: &'a Study,
    options: &'a Options,
    client: Client,
    api: Api,
    /// The protocol's queries, if the route is search.
    plan: Option<Plan>,
    names: Vec<String>,
    /// The requests that the log's lines on repositories account for.
    logged_requests: u64,
}

/// Brings each repository up to date. One that fails does not stop the rest.
pub fn run(study: &Study, options: &Options) -> Result<Summary> {
    let mut miner = Miner::new(study, options)?;
    let started = Event::Started {
        route: options.route,
        api: miner.api,
        host: miner.client.host_name().to_owned(),
        window: study.protocol.mining,
        repositories: miner.names.len(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
    };
    study.log_mining(Timestamp::now(), started)?;
    let outcome = miner.mine_all();
    let usage = miner.client.usage();
    let finished = Event::Finished {
        complete: (outcome.as_ref())
            .is_ok_and(|all| all.iter().all(|mined| mined.failure.is_none())),
        requests: usage.requests - miner.logged_requests,
        retries: usage.retries,
        waited_seconds: usage.waited.as_secs(),
    };
    let logged = study.log_mining(Timestamp::now(), finished);
    let mut repositories = outcome?;
    logged?;
    let coverage = study.corpus()?.coverage()?;
    for mined in &mut repositories {
        if let Some(Coverage {
            issues, comments, ..
        }) = coverage.iter().find(|held| held.repo == mined.repo)
        {
            (mined.issues, mined.comments) = (*issues, *comments);
        }
    }
    Ok(Summary {
        repositories,
        usage,
    })
}

/// Prices a run from a first look at each tracker, and stores nothing.
pub fn price(study: &Study, options: &Options) -> Result<Vec<Price>> {
    let mut miner = Miner::new(study, options)?;
    let hourly = miner.budget().hourly(miner.client.has_token());
    let mut prices = Vec::new();
    for (target, survey) in miner.survey()? {
        let repo = survey
            .as_ref()
            .map_or(&target.name, |s| &s.identity.name)
            .clone();
        let estimate = survey
            .map_err(Into::into)
            .and_then(|survey| miner.estimate(&target, &survey));
        let ((issues, requests), failure) = match estimate {
            Ok(estimate) => (estimate, None),
            Err(error) => ((None, 0), Some(own_failure(error)?)),
        };
        prices.push(Price {
            repo,
            issues,
            requests,
            quota_hours: requests as f64 / hourly as f64,
            failure,
        });
    }
    Ok(prices)
}

impl<'a> Miner<'a> {
    fn new(study: &'a Study, options: &'a Options) -> Result<Self> {
        let window = study.protocol.mining;
        ensure!(
            window
                .first_moment()
                .zip(window.last_moment())
                .is_none_or(|(first, last)| first <= last),
            "in study.toml, [mining] has `from` after `until` or `closed`, so no issue can be mined"
        );
        let names = chosen_names(study, options)?;
        let plan =
            (options.route == Route::Searched).then(|| Plan::new(&study.protocol.vocabulary));
        let plan = plan.transpose()?;
        let client = Client::from_environment(&study.root)?;
        if !client.has_token() {
            progress::warn(
                "no token, so GitHub allows 60 requests an hour; set GH_TOKEN or run `gh auth login` \
                 to mine hundreds of times faster",
            );
        }
        let api = if client.has_token() && !options.rest {
            Api::GraphQl
        } else {
            Api::Rest
        };
        Ok(Self {
            study,
            options,
            client,
            api,
            plan,
            names,
            logged_requests: 0,
        })
    }

    fn budget(&self) -> Budget {
        match (&self.plan, self.api) {
            (Some(_), _) => Budget::Search,
            (None, Api::GraphQl) => Budget::GraphQl,
            (None, Api::Rest) => Budget::Rest,
        }
    }

    fn mine_all(&mut self) -> Result<Vec<Mined>> {
        let mut work = Vec::new();
        for (target, survey) in self.survey()? {
            let requests = match &survey {
                Ok(survey) => self.estimate(&target, survey).map(|(_, requests)| requests),
                Err(_) => Ok(0),
            };
            work.push((
                target,
                survey,
                requests.or_else(|e| own_failure(e).map(|_| 0))? as u64,
            ));
        }
        let progress = Progress::new("Mining", work.iter().map(|(.., requests)| requests).sum());
        let (mut all, mut seen, mut outages) = (Vec::new(), HashSet::new(), 0);
        for (target, survey, requests) in work {
            let mut mined = Mined {
                repo: target.name.clone(),
                issues: 0,
                comments: 0,
                tally: Tally::default(),
                failure: None,
            };
            let outcome = survey.map_err(Into::into).and_then(|survey| {
                self.mine(
                    &target,
                    &survey,
                    (&progress, requests),
                    &mut mined,
                    &mut seen,
                )
            });
            let is_outage =
                |e: &anyhow::Error| matches!(e.downcast_ref(), Some(github::Error::Failed(_)));
            outages = if outcome.as_ref().is_err_and(is_outage) {
                outages + 1
            } else {
                0
            };
            match outcome {
                Ok(false) => continue,
                Ok(true) => {}
                Err(error) => self.record_failure(&mut mined, own_failure(error)?)?,
            }
            if outages == github::MAX_OUTAGES {
                return Err(github::outage(&mined.failure.unwrap_or_default()).into());
            }
            all.push(mined);
        }
        Ok(all)
    }

    /// Returns false for a repository that is among `seen` under another name.
    fn mine(
        &mut self,
        target: &Target,
        survey: &Survey,
        progress: (&Progress, u64),
        mined: &mut Mined,
        seen: &mut HashSet<i64>,
    ) -> Result<bool> {
        let (corpus, route, name) = (
            self.study.corpus()?,
            self.options.route,
            &survey.identity.name,
        );
        let former = target
            .known
            .as_ref()
            .map_or(&target.name, |known| &known.name);
        self.study.log_rename(former, name)?;
        let id = corpus.adopt_repository(&target.name, &survey.identity)?;
        if !seen.insert(survey.identity.github_id) {
            return Ok(false);
        }
        mined.repo.clone_from(name);
        self.include_if_named(name)?;
        let repository = corpus.mined_repository(id, self.study.protocol.mining);
        if repository.checkpoint(route)?.generation == 0 {
            self.adopt_imports(&survey.identity)?;
        }
        let (before, budget) = (self.client.usage().requests, self.budget());
        let mut job = Job::new(
            self.study,
            &mut self.client,
            repository,
            survey,
            route,
            self.api,
        )?;
        job.show_progress(progress, budget);
        let outcome = match &self.plan {
            Some(plan) => search::run(&mut job, plan, self.options.full),
            None => mirror::run(&mut job, self.options.full),
        };
        // The work of a failed pass stays in its checkpoint, and is logged when the pass ends.
        let closed = job.close(outcome.is_ok());
        self.logged_requests += self.client.usage().requests - before;
        mined.tally = closed.as_ref().copied().unwrap_or_default();
        outcome.and(closed).map(|_| true)
    }

    /// A first look at each repository.
    fn survey(&mut self) -> Result<Vec<(Target, github::Result<Survey>)>> {
        let (corpus, window) = (self.study.corpus()?, self.study.protocol.mining);
        let target = |name: &String| {
            let mut target = Target::named(name);
            if let Some((id, known)) = corpus.find_repository(name)? {
                let checkpoint = corpus
                    .mined_repository(id, window)
                    .checkpoint(Route::Mirrored)?;
                target.since = checkpoint
                    .changes_since(&window)
                    .filter(|_| !self.options.full);
                target.known = known;
            }
            target.since = target.since.max(window.first_moment());
            Ok(target)
        };
        let targets: Vec<Target> = self.names.iter().map(target).collect::<Result<_>>()?;
        let surveys = github::survey(&mut self.client, self.api, &targets)?;
        Ok(targets.into_iter().zip(surveys).collect())
    }

    /// The issues to read, and the requests that they will take.
    fn estimate(&mut self, target: &Target, survey: &Survey) -> Result<(Option<usize>, usize)> {
        let (corpus, window) = (self.study.corpus()?, self.study.protocol.mining);
        let found = corpus.find_repository(&target.name)?;
        let repository = found.map(|(id, _)| corpus.mined_repository(id, window));
        let prior = job::Prior::read(repository, self.options, &window, survey)?;
        match &self.plan {
            Some(plan) => Ok((None, search::estimate(plan, &prior, survey, &window)?)),
            None => mirror::estimate(&mut self.client, &prior, target, survey, &window),
        }
    }

    /// Finds out whether issues were imported under an earlier name of a repository that is new to
    /// the corpus. A rename keeps the name or the owner, so only such imports are looked up.
    fn adopt_imports(&mut self, identity: &Identity) -> Result<()> {
        let corpus = self.study.corpus()?;
        let parts = |name: &str| {
            name.to_lowercase()
                .split('/')
                .map(str::to_owned)
                .collect_vec()
        };
        let is_alike = |name: &String| {
            parts(name)
                .iter()
                .zip(parts(&identity.name))
                .any(|(a, b)| *a == b)
        };
        for name in corpus
            .unidentified_repositories()?
            .into_iter()
            .filter(is_alike)
        {
            match github::rest::look_up(&mut self.client, &Target::named(&name)) {
                Ok(found) if found.github_id == identity.github_id => {
                    self.study.log_rename(&name, &identity.name)?;
                    corpus.adopt_repository(&name, identity)?;
                }
                Err(error @ (github::Error::Fatal(_) | github::Error::Failed(_))) => {
                    return Err(error.into());
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A repository that is mined by name has skipped the funnel, and the funnel must say so.
    fn include_if_named(&self, name: &str) -> Result<()> {
        if self.options.repositories.is_empty() || self.study.selection()?.includes(name) {
            return Ok(());
        }
        self.study.record_choices(&[Choice {
            repo: name.to_owned(),
            include: true,
            at: Timestamp::now(),
            reason: Some("mined by name".to_owned()),
        }])
    }

    fn record_failure(&self, mined: &mut Mined, reason: String) -> Result<()> {
        progress::error(format!("{}: {reason}", mined.repo));
        let failure = Failure {
            repo: mined.repo.clone(),
            reason: reason.clone(),
            requests: mined.tally.requests,
        };
        mined.failure = Some(reason);
        self.study
            .log_mining(Timestamp::now(), Event::Failed(failure))
    }
}

fn chosen_names(study: &Study, options: &Options) -> Result<Vec<String>> {
    let mut names = options.repositories.clone();
    if names.is_empty() {
        let selection = study.selection()?;
        names.extend(
            selection
                .in_state(Membership::Included)
                .map(|m| m.repo.clone()),
        );
        let pending = selection.in_state(Membership::Pending).count();
        let waiting = format!(
            "people have yet to decide on {}",
            counted(pending, "repository")
        );
        match (names.len(), pending) {
            (0, 0) => bail!(
                "the study includes no repository; name one, as in `stargazer mine OWNER/NAME`, or \
                 find some with `stargazer repos discover`"
            ),
            (0, _) => bail!(
                "no repository is included, as {waiting}; `stargazer status` gives the next step"
            ),
            (_, 0) => {}
            _ => progress::note(format!("Mining only what is included: {waiting}")),
        }
    }
    Ok(names
        .into_iter()
        .unique_by(|name| name.to_lowercase())
        .collect())
}

/// The message of an error that concerns one repository alone. Any other ends the run.
fn own_failure(error: anyhow::Error) -> Result<String> {
    match error.downcast::<NameTaken>() {
        Ok(taken) => Ok(taken.to_string()),
        Err(error) => github::own_failure(error),
    }
}
