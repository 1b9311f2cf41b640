//! The commands for accounts.

use std::time::Duration;

use clap::{Args, Subcommand, ValueEnum};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub(crate) enum AccountCommand {
    /// List the accounts, with their roles, bans and mutes
    #[command(after_help = "Examples:\n  world-admin accounts")]
    Accounts,
    /// Show one account, by its name or that of one of its characters
    #[command(after_help = "Examples:\n  world-admin account Ada")]
    Account(Named),
    /// Register an account, with a password from the terminal or a line of stdin
    #[command(after_help = "Examples:\n  world-admin register Ada")]
    Register(Named),
    /// Give an account a password from the terminal or a line of stdin, and end its sessions
    #[command(after_help = "Examples:\n  world-admin reset-password Ada")]
    ResetPassword(Named),
    /// Say what an account may do with world-admin and the admin service
    #[command(
        after_help = "Examples:\n  world-admin role Ada admin\n  world-admin role Bo read-only"
    )]
    Role {
        /// The account
        name: String,
        /// Its new role
        role: RoleName,
    },
    /// End an account's sessions and streams; it may log in again
    #[command(after_help = "Examples:\n  world-admin kick Ada --reason 'away too long'")]
    Kick {
        /// The account, or one of its characters
        name: String,
        /// What the player is told
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Kick an account, and refuse its logins
    #[command(after_help = "Examples:\n  world-admin ban Ada --reason cheating --for 7d")]
    Ban(Terms),
    /// Lift an account's ban
    #[command(after_help = "Examples:\n  world-admin unban Ada")]
    Unban(Named),
    /// Refuse an account's talk
    #[command(after_help = "Examples:\n  world-admin mute Ada --reason spam --for 30m")]
    Mute(Terms),
    /// Lift an account's mute
    #[command(after_help = "Examples:\n  world-admin unmute Ada")]
    Unmute(Named),
}

#[derive(Clone, Debug, PartialEq, Args)]
pub(crate) struct Named {
    /// The account
    pub(crate) name: String,
}

#[derive(Clone, Debug, PartialEq, Args)]
pub(crate) struct Terms {
    /// The account, or one of its characters
    pub(crate) name: String,
    /// What the player is told
    #[arg(long, value_name = "TEXT")]
    pub(crate) reason: Option<String>,
    /// For how long, such as 90s, 30m, 12h or 7d (until it is lifted if not given)
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
    pub(crate) time: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum RoleName {
    /// Only plays
    Player,
    /// Also inspects everything, but changes nothing and takes no backup
    ReadOnly,
    /// Does everything
    Admin,
}
