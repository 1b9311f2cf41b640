//! The tests of the real binaries use this module too.

mod proxy;
mod scratch;

pub(crate) use proxy::{Network, Proxy};
pub(crate) use scratch::ScratchDatabase;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Engine {
    Sqlite,
    Postgres,
}

/// Makes two tests of each `async fn name(engine: Engine)`.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {
        mod sqlite {$(
            #[tokio::test]
            async fn $name() {
                super::$name(super::Engine::Sqlite).await;
            }
        )*}

        mod postgres {$(
            #[tokio::test]
            #[ignore = "needs the PostgreSQL server in DEMESNE_TEST_POSTGRES"]
            async fn $name() {
                super::$name(super::Engine::Postgres).await;
            }
        )*}
    };
}

pub(crate) use on_both;
