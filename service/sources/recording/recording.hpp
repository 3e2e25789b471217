#pragma once

#include "service/codec/decode.hpp"
#include "service/domain/intake.hpp"

namespace oresight {

/// A folder of frame pairs, in natural order.
class Recording {
public:
    /// Throws `Error` where it holds no frames, or where its folders do not match `cameras`. Without
    /// `cameras`, the folders decide.
    Recording(const Path& root, std::optional<int> cameras);

    /// Leaves only part `index` of `parts`, counted from 0. The parts follow one another in order.
    void keep_part(std::size_t index, std::size_t parts);

    [[nodiscard]] std::size_t size() const { return pairs_.size(); }
    [[nodiscard]] int cameras() const { return cameras_; }
    [[nodiscard]] std::string_view id(std::size_t pair) const;

    [[nodiscard]] std::optional<std::size_t> find(std::string_view frame_id) const;
    /// Up to `most` pairs, evenly spread.
    [[nodiscard]] std::vector<std::size_t> spread(std::size_t most) const;

    /// Throws `FrameError` where a side is bad, or the two differ in size.
    [[nodiscard]] Each<Side, Picture> pictures(std::size_t pair, const Decoding& decoding,
                                               const Allocate& allocate) const;
    /// A frame that is missing or there twice throws its fault when fetched.
    [[nodiscard]] Frame frame(std::size_t pair, Side side) const;
    [[nodiscard]] bool has(std::size_t pair, Side side) const;

    /// Hands in every pair, as fast as the intake takes them, while `goes_on` says so.
    void play(PairingIntake& intake, const std::function<bool()>& goes_on) const;

private:
    [[nodiscard]] std::span<const std::string> names(std::size_t pair, Side side) const;

    int cameras_ = 2;
    Each<Side, Path> folders_;
    Each<Side, std::vector<std::string>> names_;
    /// Where each pair's names end in `names_`.
    std::vector<Each<Side, std::uint32_t>> pairs_;
    Each<Side, std::uint32_t> first_names_{};
};

}  // namespace oresight
