// `belay serve`: the process behind the Python package. It is small and has one thread, so it forks quickly and
// safely, which an interpreter does not. The protocol is private to the two, and may change in any release.
//
// Standard output is a socket of process::Link messages. The first part of each is JSON. In a question, {"part": N}
// stands for another part, such as an array's bytes. In an answer, the report's text and the outputs follow.
#pragma once

namespace belay::app {

// Until the other end closes. Returns the exit status.
int serve();

}  // namespace belay::app
