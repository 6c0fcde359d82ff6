//! `STACK_LOG` takes a level, or a list like `stack_equiv=info,solver_shim=trace`.

use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

use crate::cli::PROGRAM;

pub fn set_up() {
    let Ok(filter) = std::env::var("STACK_LOG") else { return };
    let log = tracing_subscriber::fmt::layer().with_span_events(FmtSpan::CLOSE).with_writer(std::io::stderr);
    match filter.parse::<Targets>() {
        // Saying that standard error is closed would panic.
        Ok(targets) => tracing_subscriber::registry().with(log.log_internal_errors(false)).with(targets).init(),
        Err(error) => PROGRAM.say(format_args!("warning: STACK_LOG is ignored: {error}")),
    }
}
