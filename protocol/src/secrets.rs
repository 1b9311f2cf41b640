//! `Debug` for the messages that carry a secret, so that logging one does not leak it.

use std::fmt;

use crate::v1::{ChangePasswordRequest, LoginRequest, LoginResponse, ResetPasswordRequest};

impl fmt::Debug for LoginRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoginRequest")
            .field("protocol_version", &self.protocol_version)
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for LoginResponse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoginResponse")
            .field("characters", &self.characters)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for ChangePasswordRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangePasswordRequest").finish_non_exhaustive()
    }
}

impl fmt::Debug for ResetPasswordRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ResetPasswordRequest").field("name", &self.name).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_and_tokens_are_not_printed() {
        let request = LoginRequest { password: "hunter2".into(), ..Default::default() };
        let response = LoginResponse { token: "hunter2".into(), ..Default::default() };
        let change = ChangePasswordRequest {
            old_password: "hunter2".into(),
            new_password: "hunter2".into(),
        };
        let reset = ResetPasswordRequest { password: "hunter2".into(), ..Default::default() };
        assert!(!format!("{request:?} {response:?} {change:?} {reset:?}").contains("hunter2"));
    }
}
