#pragma once

namespace gfxcheck {

// Makes Ctrl-C and SIGTERM set a flag. Long loops poll it and unwind, so that destructors end
// child processes and remove half-written files.
void catch_interrupts();
bool interrupted();
void throw_if_interrupted();

}  // namespace gfxcheck
