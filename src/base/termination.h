// What a signal that ends Belay does first: it ends every process below, and removes the unfinished files.
//
// A front end asks for this. In any other program, such as a user's that links libbelay.so, nothing here has an effect.
#pragma once

#include <csignal>
#include <filesystem>

namespace belay {

// For SIGINT, SIGTERM and their like, unless they are ignored. The process then dies of the signal. Call it before
// any thread or child starts.
void clean_up_on_termination();

// The next SIGINT only sets `was_interrupted`, here and in the forked children, so that a search can still report.
void catch_one_interrupt();
bool was_interrupted();

// Scratch folders and partial files, from before they exist. Those of forked children count too.
void note_unfinished(const std::filesystem::path& path);
void forget_unfinished(const std::filesystem::path& path);

// Never returns once another thread is ending the process, so that nothing starts behind its back.
void stop_if_terminating();

}  // namespace belay
