//! Runs async work before a service gets a call, which tonic's interceptors cannot.

use std::convert::Infallible;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::{Request, Response};
use tonic::body::Body;
use tonic::codegen::{BoxFuture, StdError};
use tonic::server::NamedService;
use tower::{Service, ServiceExt};

pub(super) trait Step: Clone + Send + 'static {
    /// The call to go on with, or else its answer.
    fn take(
        self,
        request: Request<Body>,
    ) -> impl Future<Output = Result<Request<Body>, Response<Body>>> + Send;
}

#[derive(Clone)]
pub(super) struct Before<S, T>(pub(super) S, pub(super) T);

impl<S: NamedService, T> NamedService for Before<S, T> {
    const NAME: &'static str = S::NAME;
}

impl<S, T: Step, B> Service<Request<Body>> for Before<S, T>
where
    S: Service<Request<Body>, Response = Response<B>, Error = Infallible, Future: Send>
        + Clone
        + Send
        + 'static,
    B: tonic::codegen::Body<Data = Bytes, Error: Into<StdError>> + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Response<Body>, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let Self(service, step) = self.clone();
        Box::pin(async move {
            match step.take(request).await {
                Ok(request) => Ok(service.oneshot(request).await?.map(Body::new)),
                Err(answer) => Ok(answer),
            }
        })
    }
}
