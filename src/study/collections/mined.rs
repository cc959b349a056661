//! One repository's part of the corpus while it is mined: its checkpoints, the issues that GitHub
//! has listed, and the threads that still lack comments.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};

use super::RepositoryId;
use crate::domain::collection::{Checkpoint, Route, Stamp};
use crate::domain::issue::{Comment, Issue, IssueId};
use crate::domain::protocol::mining::Mining;
use crate::redact::{Redacted, redact};
use crate::study::corpus::Corpus;
use crate::study::issues::Stored;

#[derive(Clone, Copy)]
pub struct MinedRepository<'a> {
    pub(super) corpus: &'a Corpus,
    pub(super) id: i64,
    window: Mining,
}

/// An issue whose opening post is stored and whose comments are not, or not as they now are.
pub struct AwaitedThread {
    pub number: u32,
    pub node_id: String,
    /// GitHub's count.
    pub comments: u32,
}

impl Corpus {
    /// Whatever is stored through the result keeps to `window`.
    pub fn mined_repository(&self, id: RepositoryId, window: Mining) -> MinedRepository<'_> {
        MinedRepository {
            corpus: self,
            id: id.0,
            window,
        }
    }
}

impl MinedRepository<'_> {
    pub fn checkpoint(&self, route: Route) -> Result<Checkpoint> {
        let select = "SELECT json FROM checkpoints WHERE repository = ? AND route = ?";
        let json = (self.corpus.db).query_row(select, params![self.id, route.as_str()], |row| {
            row.get::<_, String>(0)
        });
        let parsed = json.optional()?.map(|json| serde_json::from_str(&json));
        Ok(parsed
            .transpose()
            .context("a checkpoint in corpus.db is damaged")?
            .unwrap_or_default())
    }

    pub fn save_checkpoint(&self, route: Route, checkpoint: &Checkpoint) -> Result<()> {
        let mut save = (self.corpus.db)
            .prepare_cached("INSERT OR REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)")?;
        save.execute(params![
            self.id,
            route.as_str(),
            checkpoint
                .finished
                .as_ref()
                .map(|pass| format!("{:.0}", pass.began)),
            checkpoint.is_complete(),
            serde_json::to_string(checkpoint)?,
        ])?;
        Ok(())
    }

    /// Stores an issue that came with all the comments that GitHub will list. A search passes the
    /// generation 0.
    pub fn store_whole(
        &self,
        issue: Issue,
        node_id: &str,
        stamp: Stamp,
        generation: u32,
    ) -> Result<Stored> {
        let stored = self.replace(issue)?;
        self.record_listing(node_id, stamp, generation, false)?;
        Ok(stored)
    }

    /// Stores an issue that came without its comments. Those held stay until the thread is
    /// completed, which is due if the issue has changed or if `refresh` is set.
    pub fn store_opening(
        &self,
        mut issue: Issue,
        node_id: &str,
        stamp: Stamp,
        generation: u32,
        refresh: bool,
    ) -> Result<Stored> {
        let listing = self.listing(stamp.number)?;
        // A search index can lag behind what a list has shown.
        if listing.is_some_and(|(known, _)| known.updated_at > stamp.updated_at) && generation == 0
        {
            return Ok(Stored::Unchanged);
        }
        if stamp.comments == 0 {
            return self.store_whole(issue, node_id, stamp, generation);
        }
        let (is_same, awaits) =
            listing.map_or((false, true), |(known, awaits)| (known == stamp, awaits));
        self.record_listing(node_id, stamp, generation, awaits || refresh || !is_same)?;
        if let Some(held) = self.held(stamp.number)? {
            issue.comments = held.comments;
            if is_same {
                issue.head.comment_total = held.head.comment_total;
            }
        }
        self.window.cut(&mut issue);
        self.corpus.replace_issue(Redacted::new(issue))
    }

    /// The first `most` threads that lack comments.
    pub fn awaited_threads(&self, most: usize) -> Result<Vec<AwaitedThread>> {
        let mut select = self.corpus.db.prepare_cached(
            "SELECT number, node_id, comments FROM listed INDEXED BY awaiting_comments
             WHERE repository = ? AND awaits_comments ORDER BY number LIMIT ?",
        )?;
        let threads = select.query_map([self.id, most as i64], |row| {
            Ok(AwaitedThread {
                number: row.get(0)?,
                node_id: row.get(1)?,
                comments: row.get(2)?,
            })
        })?;
        Ok(threads.collect::<Result<_, _>>()?)
    }

    /// How many threads lack comments, and how many comments they have.
    pub fn awaited_counts(&self) -> Result<(usize, usize)> {
        let count = |what| {
            self.count(&format!(
                "SELECT {what} FROM listed WHERE repository = ? AND awaits_comments"
            ))
        };
        Ok((count("count(*)")?, count("ifnull(sum(comments), 0)")?))
    }

    /// Keeps comments from the repository's list that belong to an awaited thread.
    pub fn hold_comments(&self, comments: Vec<(u32, Comment)>) -> Result<()> {
        // An upsert would have SQLite journal whole pages anew for each comment.
        let db = &self.corpus.db;
        let mut insert =
            db.prepare_cached("INSERT OR IGNORE INTO loose_comments VALUES (?, ?, ?, ?)")?;
        let mut update = db.prepare_cached(
            "UPDATE loose_comments SET json = ?4 WHERE (repository, number, github_id) = (?1, ?2, ?3)",
        )?;
        for (number, mut comment) in comments {
            if self.listing(number)?.is_some_and(|(_, awaits)| awaits) {
                comment.body = redact(&comment.body).into_owned();
                let (id, json) = (
                    comment.github_id.unwrap_or_default(),
                    serde_json::to_string(&comment)?,
                );
                let row = params![self.id, number, id, json];
                if insert.execute(row)? == 0 {
                    update.execute(row)?;
                }
            }
        }
        Ok(())
    }

    /// Forgets what an abandoned pass gathered, which may have been edited since.
    pub fn drop_held_comments(&self) -> Result<()> {
        let forget = "DELETE FROM loose_comments WHERE repository = ?";
        self.corpus.db.execute(forget, [self.id])?;
        Ok(())
    }

    /// The thread as [`Self::hold_comments`] gathered it, with the comments stored earlier if
    /// only changes were gathered. `None` unless they are as many as GitHub counts.
    pub fn gathered_thread(
        &self,
        thread: &AwaitedThread,
        only_changes: bool,
    ) -> Result<Option<Vec<Comment>>> {
        let mut select = (self.corpus.db).prepare_cached(
            "SELECT json FROM loose_comments WHERE repository = ? AND number = ?",
        )?;
        let parse =
            |row: &rusqlite::Row| Ok(serde_json::from_str::<Comment>(row.get_ref(0)?.as_str()?)?);
        let rows = select.query_and_then(params![self.id, thread.number], parse)?;
        let mut comments: Vec<Comment> = rows.collect::<Result<_>>()?;
        if only_changes && let Some(held) = self.held(thread.number)? {
            comments.extend(held.comments);
        }
        // The sort is stable, so the copy that was just gathered comes first and stays.
        comments.sort_by_key(|comment| (comment.created_at, comment.github_id));
        comments.dedup_by_key(|comment| comment.github_id);
        Ok((comments.len() == thread.comments as usize).then_some(comments))
    }

    /// Gives an awaited thread its comments, of which GitHub counts `total`.
    pub fn complete_thread(&self, number: u32, comments: Vec<Comment>, total: u32) -> Result<()> {
        if let Some(mut issue) = self.held(number)? {
            (issue.comments, issue.head.comment_total) = (comments, total);
            self.replace(issue)?;
        }
        for statement in [
            "UPDATE listed SET awaits_comments = 0 WHERE repository = ? AND number = ?",
            "DELETE FROM loose_comments WHERE repository = ? AND number = ?",
        ] {
            (self.corpus.db.prepare_cached(statement)?).execute(params![self.id, number])?;
        }
        Ok(())
    }

    /// How many issues GitHub has listed to the mirror in `generation`.
    pub fn listed_count(&self, generation: u32) -> Result<usize> {
        self.count(&format!(
            "SELECT count(*) FROM listed WHERE repository = ? AND generation = {generation}"
        ))
    }

    /// How many listed issues hold fewer comments than GitHub counts.
    pub fn short_thread_count(&self) -> Result<usize> {
        self.count(
            "SELECT count(*) FROM listed JOIN issues USING (repository, number)
             WHERE repository = ? AND comments_stored < comment_total",
        )
    }

    /// How many issues are held that the window does not admit.
    pub fn outside_window_count(&self) -> Result<usize> {
        self.count(&format!(
            "SELECT count(*) FROM issues WHERE repository = ? AND NOT ({})",
            self.in_window()
        ))
    }

    /// Marks the window's issues that a whole pass in `generation` did not list. Returns how many.
    pub fn mark_unlisted_as_deleted(&self, generation: u32, now: Timestamp) -> Result<usize> {
        let forget = "DELETE FROM listed WHERE repository = ? AND generation != ?";
        self.corpus
            .db
            .execute(forget, params![self.id, generation])?;
        let unlisted = "number NOT IN (SELECT number FROM listed WHERE repository = ?1)";
        self.mark_deleted_where(&format!("{unlisted} AND {}", self.in_window()), now)
    }

    /// Marks an awaited issue that GitHub no longer has.
    pub fn mark_deleted(&self, number: u32, now: Timestamp) -> Result<usize> {
        for table in ["listed", "loose_comments"] {
            let forget = format!("DELETE FROM {table} WHERE repository = ? AND number = ?");
            self.corpus.db.execute(&forget, params![self.id, number])?;
        }
        self.mark_deleted_where(&format!("number = {number}"), now)
    }

    fn mark_deleted_where(&self, condition: &str, now: Timestamp) -> Result<usize> {
        let condition = format!("repository = ?1 AND deleted_at IS NULL AND {condition}");
        if self.count(&format!("SELECT count(*) FROM issues WHERE {condition}"))? == 0 {
            return Ok(0);
        }
        let mark = format!("UPDATE issues SET deleted_at = ?2, revision = ?3 WHERE {condition}");
        let values = params![self.id, format!("{now:.0}"), self.corpus.next_revision()?.0];
        Ok(self.corpus.db.execute(&mark, values)?)
    }

    /// Comments that have left the thread are moved to `deleted_comments`.
    fn replace(&self, mut issue: Issue) -> Result<Stored> {
        if let Some(held) = self.held(issue.head.key.number)? {
            let ids: HashSet<_> = issue.comments.iter().filter_map(|c| c.github_id).collect();
            let has_id = |old: &Comment| old.github_id.is_some_and(|id| ids.contains(&id));
            // An imported comment may have no id, or that of another tool.
            let has_twin = |old: &Comment| {
                issue.comments.iter().any(|new| match old.created_at {
                    Some(_) => new.created_at == old.created_at,
                    None => new.body == old.body,
                })
            };
            for comment in held
                .comments
                .iter()
                .filter(|old| !has_id(old) && !has_twin(old))
            {
                self.corpus.db.execute(
                    "INSERT INTO deleted_comments VALUES (?, ?, strftime('%FT%TZ'), ?)",
                    params![
                        self.id,
                        held.head.key.number,
                        serde_json::to_string(comment)?
                    ],
                )?;
            }
        }
        self.window.cut(&mut issue);
        self.corpus.replace_issue(Redacted::new(issue))
    }

    fn held(&self, number: u32) -> Result<Option<Issue>> {
        let mut find = (self.corpus.db)
            .prepare_cached("SELECT id FROM issues WHERE repository = ? AND number = ?")?;
        let id = find.query_row(params![self.id, number], |row| row.get(0));
        (id.optional()?
            .map(|id| self.corpus.stored_issue(IssueId(id))))
        .transpose()
    }

    /// The issue's last stamp, and whether its thread is awaited.
    fn listing(&self, number: u32) -> Result<Option<(Stamp, bool)>> {
        let mut select = self.corpus.db.prepare_cached(
            "SELECT updated_at, comments, awaits_comments FROM listed WHERE repository = ? AND number = ?",
        )?;
        let row = select.query_row(params![self.id, number], |row| row.try_into());
        let Some((second, comments, awaits)) = row.optional()? else {
            return Ok(None);
        };
        let stamp = Stamp {
            number,
            updated_at: Timestamp::from_second(second)?,
            comments,
        };
        Ok(Some((stamp, awaits)))
    }

    fn record_listing(
        &self,
        node_id: &str,
        stamp: Stamp,
        generation: u32,
        awaits: bool,
    ) -> Result<()> {
        let mut record = self.corpus.db.prepare_cached(
            "INSERT INTO listed VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
             SET node_id = ?3, updated_at = ?4, comments = ?5, generation = max(generation, ?6),
                 awaits_comments = ?7",
        )?;
        let updated = stamp.updated_at.as_second();
        record.execute(params![
            self.id,
            stamp.number,
            node_id,
            updated,
            stamp.comments,
            generation,
            awaits
        ])?;
        Ok(())
    }

    /// An SQL condition on `issues`. It is null for an issue of unknown date in a bounded window.
    pub(super) fn in_window(&self) -> String {
        let bounds = [
            (">=", self.window.first_moment()),
            ("<=", self.window.last_moment()),
        ];
        let set = bounds.into_iter().filter_map(|(sign, moment)| {
            Some(format!(
                " AND unixepoch(created_at) {sign} {}",
                moment?.as_second()
            ))
        });
        ["1".to_owned()].into_iter().chain(set).collect()
    }

    fn count(&self, query: &str) -> Result<usize> {
        Ok(self
            .corpus
            .db
            .query_row(query, [self.id], |row| row.get::<_, u32>(0))? as usize)
    }
}
