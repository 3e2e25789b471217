#pragma once

#include "tools/bench/cases.hpp"

/// Other ways to do the same job, for frames of one size. Halide and PoCL each bring their own LLVM, so each
/// back end has its own program, which supplies `contest_backend` and `run_contest`.
namespace oresight::bench {

inline constexpr Seconds duration(2);

extern const BackendKind contest_backend;
void run_contest(const Setting& setting, const Path& root);

void print_ratio(std::string_view ours, double our_ms, std::string_view peer, double peer_ms);

/// A bit for each colour, 64 lanes, rows that slide, and parallel strips. It needs frames of at least
/// 512x512.
Measure make_halide_peer(const Model& model, Size size, bool is_parallel = true);

/// 255 where that side's mask, if any, keeps a pixel.
std::vector<std::uint8_t> mask_bytes(const Model& model, Side side, Size size);

}  // namespace oresight::bench
