// How a test program that `belay test` has built tells it what happens.
#pragma once

#pragma GCC visibility push(default)
namespace belay::program {

void note_test_start(const char* suite, const char* name);
// `file` may be null.
void note_test_failure(const char* file, int line, const char* message);
// It ends the program if the next test is to have one of its own.
void note_test_end(bool is_skipped);
// `status` is as system() gives it.
void note_command(const char* command, int status);

}  // namespace belay::program
#pragma GCC visibility pop
