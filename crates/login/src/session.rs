//! Using a stored login, and ending it.

use std::collections::BTreeSet;

use recount_collect::Network;
use recount_collect::login::Tokens;
use recount_review::sign_in::{OFFLINE_ACCESS, Rotation};

use crate::grants::Grants;
use crate::http::{Failure, Http};
use crate::store::{Login, Slot};
use crate::{Result, clock};

/// It reads the file for each request, so that it sees another process's refresh, and a logout.
pub struct Session {
    slot: Slot,
    network: Network,
    /// As they were when it began, since a guard was admitted on those.
    scopes: BTreeSet<String>,
}

impl Session {
    pub fn new(slot: Slot, login: &Login, network: Network) -> Self {
        Self { slot, network, scopes: login.seen.granted.clone() }
    }

    fn read(&self) -> Result<Login, String> {
        let login = self.slot.read().map_err(|error| error.to_string())?;
        login.ok_or_else(|| self.again("you have logged out of it"))
    }

    fn again(&self, why: &str) -> String {
        format!("{why}; run `{}`", self.slot.command([]))
    }

    /// The login with a token that can be sent. A refresh token is used under the lock and by
    /// whoever comes first, since a server that rotates it ends the grant when it sees it twice.
    fn fresh(&self, refused: Option<&str>) -> Result<Login, String> {
        let is_refused = |login: &Login| Some(&*login.tokens.access) == refused;
        let before = self.read()?;
        if !is_refused(&before) && !before.tokens.is_due(clock()) {
            return Ok(before);
        }
        let locked = self.slot.lock().map_err(|error| error.to_string())?;
        let mut login = self.read()?;
        if login.tokens.at != before.tokens.at && !is_refused(&login) {
            return Ok(login);
        }
        let renewal = login.renew(&self.network);
        locked.write(&login).map_err(|error| error.to_string())?;
        let Err(failure) = renewal else { return Ok(login) };
        // With nothing to renew a token, the server's own refusal of it is the better explanation.
        let is_spent = login.tokens.has_expired(clock()) || is_refused(&login) && login.can_renew();
        match (is_spent, login.ended.is_none() && login.can_renew()) {
            (false, _) => Ok(login),
            (true, true) => Err(format!(
                "the login could not be refreshed ({failure}); try again later, or run `{}`",
                self.slot.command([])
            )),
            (true, false) => Err(self.again(&format!("the login has ended ({failure})"))),
        }
    }
}

impl Tokens for Session {
    fn current(&self, refused: Option<&str>) -> Result<String, String> {
        let login = self.fresh(refused)?;
        match login.seen.rights().all(|scope| self.scopes.contains(scope)) {
            true => Ok(login.tokens.access),
            false => {
                Err("the login has gained a scope since this connection began; connect again"
                    .into())
            }
        }
    }

    fn remedy(&self, lacking: &BTreeSet<String>) -> String {
        if lacking.is_empty() {
            return self.again("it refuses the stored login");
        }
        let all = self.scopes.union(lacking).filter(|scope| *scope != OFFLINE_ACCESS);
        format!("to grant what it asks for, run `{}`", self.slot.command(all))
    }
}

impl Login {
    fn can_renew(&self) -> bool {
        self.is_by_client_credentials() || self.tokens.refresh.is_some()
    }

    fn with_grants<T>(&self, network: &Network, work: impl FnOnce(Grants) -> T) -> T {
        let http = &Http::beyond(network, self.server.is_inside);
        work(Grants { http, server: &self.server, client: &self.client, resource: &self.resource })
    }

    /// Also notes what that showed. The caller holds the lock, and writes the login whatever came.
    pub(crate) fn renew(&mut self, network: &Network) -> Result<(), Failure> {
        if let Some(why) = &self.ended {
            return Err(Failure::new(why));
        }
        let used = self.tokens.refresh.clone().filter(|_| !self.is_by_client_credentials());
        let renewed = self.with_grants(network, |grants| match &used {
            Some(token) => grants.by_refresh(token),
            None if self.is_by_client_credentials() => {
                grants.by_client_credentials(&self.seen.asked)
            }
            None => Err(Failure::new("its token has expired, and no refresh token was issued")),
        });
        let mut tokens = renewed.inspect_err(|failure| {
            if used.is_some()
                && matches!(failure.code.as_deref(), Some("invalid_grant" | "invalid_client"))
            {
                self.ended = Some(failure.text.clone());
            }
            if self.seen.rotation == Rotation::Unknown {
                self.seen.refresh_answer = Some(failure.text.clone());
            }
        })?;
        tokens.refresh = tokens.refresh.or(used.clone());
        if used.is_some() {
            self.seen.rotation =
                if tokens.refresh == used { Rotation::Stays } else { Rotation::Rotates };
        }
        // A server that hands the same token back tells only what is left of its time.
        if tokens.access != self.tokens.access {
            self.seen.lifetime = tokens.lifetime;
        }
        tokens.scopes.iter().for_each(|scopes| self.seen.granted.clone_from(scopes));
        (self.tokens, self.seen.refresh_answer) = (tokens, None);
        Ok(())
    }

    pub(crate) fn revoke(&self, network: &Network) -> Result<(), Failure> {
        self.with_grants(network, |grants| grants.revoke(&self.tokens))
    }
}

/// Removes the login even if its tokens cannot be revoked, and then says why not. Nothing if there
/// was none.
pub fn sign_out(slot: &Slot, network: &Network) -> Result<Option<Result<(), String>>> {
    if !slot.file().exists() {
        return Ok(None);
    }
    let locked = slot.lock()?;
    let revoked = match slot.read_even_if_exposed() {
        Some(login) => login.revoke(network).map_err(|failure| failure.text),
        None => Err("the file could not be read".to_owned()),
    };
    Ok(locked.remove()?.then_some(revoked))
}
