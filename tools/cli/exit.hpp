#pragma once

namespace oresight::tools {

/// The program's exit status. A command that can do nothing throws, which gives `failed`.
enum class Exit { done = 0, some_faults = 1, failed = 2 };

}  // namespace oresight::tools
