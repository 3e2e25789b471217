#pragma once

#include "service/codec/decode.hpp"
#include "service/domain/intake.hpp"
#include "service/sources/name_advice.hpp"

namespace oresight {

/// From `first` up to, but not including, `end`.
struct PairRange {
    std::size_t first = 0;
    std::size_t end = 0;
};

/// A folder of frame pairs, in natural order.
class Recording {
public:
    /// Throws `Error` where it holds no frames, or where its folders do not match `cameras`. Without
    /// `cameras`, the patterns or else the folders decide. What oresight has saved itself, in front/ and
    /// back/, needs no patterns and is read whatever they say.
    Recording(const Path& root, std::optional<int> cameras, const FileNames& files = {},
              NamesFrom source = NamesFrom::recipe);

    /// Pictures among the frames that are ignored, and names that do not pair, each with its remedy.
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
    /// The same for pictures that are not where the frames are, and so may be something else. It may be
    /// empty.
    [[nodiscard]] const std::string& note() const { return note_; }
    /// Logs both.
    void log_advice() const;

    [[nodiscard]] std::size_t size() const { return pairs_.size(); }
    [[nodiscard]] int cameras() const { return layout_.cameras(); }
    [[nodiscard]] std::string_view id(std::size_t pair) const;
    /// The trigger's count, where the names give one.
    [[nodiscard]] std::optional<std::uint64_t> number(std::size_t pair) const;

    [[nodiscard]] std::optional<std::size_t> find(std::string_view frame_id) const;
    /// Up to `most` pairs, evenly spread.
    [[nodiscard]] std::vector<std::size_t> spread(std::size_t most) const;

    /// Throws `FrameError` where a side is bad, or the two differ in size.
    [[nodiscard]] Each<Side, Picture> pictures(std::size_t pair, const Decoding& decoding,
                                               const Allocate& allocate) const;
    /// A frame that is missing or there twice throws its fault when fetched.
    [[nodiscard]] Frame frame(std::size_t pair, Side side) const;
    [[nodiscard]] bool has(std::size_t pair, Side side) const;

    /// Hands in those pairs, as fast as the intake takes them, while `goes_on` says so.
    void play(PairRange pairs, PairingIntake& intake, const std::function<bool()>& goes_on) const;

private:
    struct File {
        std::string id;
        std::string name;
    };
    struct Listing {
        std::vector<std::string> strays;
        std::vector<std::string> other_folders;
    };

    Listing list_files();
    void pair_files();
    void advise(const Listing& listing, NamesFrom source);
    [[nodiscard]] std::span<const File> files(std::size_t pair, Side side) const;
    [[nodiscard]] Side side_of(std::size_t pair) const {
        return has(pair, Side::front) ? Side::front : Side::back;
    }

    FrameLayout layout_;
    Each<Side, std::vector<File>> files_;
    /// Where each pair's files end in `files_`.
    std::vector<Each<Side, std::uint32_t>> pairs_;
    std::vector<std::string> warnings_;
    std::string note_;
};

}  // namespace oresight
