// `belay serve`: the process behind the Python package. It is small and has one thread, so it forks quickly and
// safely, which an interpreter does not. The protocol is private to the two, and may change in any release.
//
// Standard output is a socket of runner::Link messages, each made of words with zero bytes between them. A question is
// a verb, then the arguments of `belay run`. An answer is JSON, then text.
#pragma once

namespace belay::app {

// Until the other end closes. Returns the exit status.
int serve();

}  // namespace belay::app
