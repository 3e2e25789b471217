#include "tests/soak/belt.hpp"

#include <thread>

#include "service/codec/decode.hpp"

namespace oresight::test {
namespace {

/// A kill loses the results and the fates that were not yet in the journal.
constexpr auto lost_before_a_kill = 1500ms;
/// A camera belongs to the dead process until its heartbeat ends.
constexpr auto lost_after_a_kill = 6s;

Json without_shots(Json pieces) {
    for (Json& piece : pieces) {
        for (const char* key : {"first_nozzle", "last_nozzle", "open_us", "for_us", "fate"}) piece.erase(key);
    }
    return pieces;
}

}  // namespace

Belt::Belt(const SyntheticFeed::Settings& feed, const Path& recipe, Clock::duration period)
    : size_(feed.size), is_stream_(feed.is_stream), period_(period), frames_(loop) {
    const Scratch recording;
    std::vector<std::uint8_t> drawn(size_.pixels() * bytes_per_pixel);
    const Payload payload{.bytes = drawn,
                          .format = PayloadFormat::bgr8,
                          .size = size_,
                          .stride = drawn.size() / static_cast<std::size_t>(size_.height)};
    for (const Side side : both_sides) {
        create_directory(recording / name_of(side));
        for (std::uint64_t index = 0; index < loop; ++index) {
            SyntheticFeed(feed).draw(index, side, drawn);
            frames_[index].pixels[side].assign(drawn.begin(), drawn.end());
            write_file(recording / name_of(side) / fmt::format("{}.bmp", index),
                       encode_bmp(decode(payload, {}, {}).view));
        }
    }
    const auto results = oresight({"replay", recording.path(), "--recipe", recipe}).lines();
    for (std::uint64_t index = 0; index < loop; ++index) {
        frames_[index].pieces = results.at(index).at("pieces");
    }
}

void Belt::note_trigger(std::uint64_t trigger) {
    const std::scoped_lock lock(mutex_);
    triggers_.try_emplace(trigger, false);
}

void Belt::send_to(const std::string& address, const std::stop_token& stop) {
    was_sent_ = true;
    std::optional<Client> socket;
    origin_ = Clock::now();
    for (std::uint64_t trigger = 0; !stop.stop_requested(); ++trigger) {
        const Clock::time_point exposure = time_of(trigger);
        std::this_thread::sleep_until(exposure);
        note_trigger(trigger);
        try {
            if (!socket) socket.emplace(address);
            for (const Side side : both_sides) {
                FrameHeader header =
                    header_for(trigger, side, {.format = PayloadFormat::bgr8, .size = size_});
                header.payload_bytes = static_cast<std::uint32_t>(pixels(trigger, side).size());
                const client::TimedHeader timed(header, wall_now() - (Clock::now() - exposure));
                socket->send({reinterpret_cast<const std::uint8_t*>(&timed), sizeof timed},
                             bytes_of(pixels(trigger, side)));
            }
        } catch (const Error&) {
            socket.reset();
        }
    }
}

/// A lane with its own cameras counts from each start, so there it is the last trigger with those pieces.
std::uint64_t Belt::trigger_of(const Json& result, const Json& seen) const {
    if (was_sent_) return std::stoul(result.value("frame", ""));
    const Clock::time_point judged = steady(parse_iso(result.at("time")));
    const auto newest = static_cast<std::uint64_t>((judged - origin_) / period_);
    for (std::uint64_t age = 0; age < std::min(loop, newest); ++age) {
        if (frames_[(newest - age) % loop].pieces == seen) return newest - age;
    }
    throw Error("no frame had these pieces: {}", result.dump());
}

bool Belt::follows_a_break(std::uint64_t trigger) const {
    // No piece lies in more strips than this.
    constexpr std::uint64_t longest = 4;
    for (std::uint64_t back_by = 1; is_stream_ && back_by <= longest; ++back_by) {
        const auto earlier = triggers_.find(trigger - back_by);
        if (earlier == triggers_.end() || !earlier->second) return true;
    }
    return false;
}

void Belt::account(const Json& result, const std::vector<Periods>& valves) {
    if (result.contains("closing")) return;
    if (result.at("decision") == "fault") {
        ++faults_;
        return;
    }
    const Json seen = without_shots(result.at("pieces"));
    const std::uint64_t number = trigger_of(result, seen);
    ASSERT_FALSE(std::exchange(triggers_.at(number), true)) << result;
    const Json& expected = frames_[number % loop].pieces;
    ASSERT_TRUE(follows_a_break(number) || seen == expected) << result;

    std::size_t whole = 0;
    for (std::size_t index = 0; index < seen.size(); ++index) {
        if (std::ranges::find(expected, seen[index]) == expected.end()) {
            ASSERT_TRUE(seen[index].contains("cut")) << result;
        } else {
            ++whole;
            account_for_shot(result["pieces"][index], result, time_of(number), valves);
        }
    }
    accounts_["cut by a break"] += expected.size() - whole;
}

void Belt::account_for_shot(const Json& piece, const Json& result, Clock::time_point exposure,
                            const std::vector<Periods>& valves) {
    const std::string decision = piece.at("decision");
    const std::string fate = piece.value("fate", valves.empty() ? "judged" : "fate lost in a kill");
    ++accounts_[decision + ", " + fate];
    if (valves.empty()) return;
    if (!piece.contains("fate")) return unsettled_.push_back(steady(parse_iso(result.at("time"))));
    ASSERT_EQ(fate == "passed", decision == "accept") << result;
    if (fate != "fired") return;
    const auto open = exposure + Microseconds(piece.at("open_us"));
    const Period planned{open, open + Microseconds(piece.at("for_us"))};
    Clock::duration air{};
    for (std::size_t nozzle = piece.at("first_nozzle"); nozzle <= piece.at("last_nozzle"); ++nozzle) {
        air += valves.at(nozzle).time_within(planned);
    }
    ASSERT_GT(air, 0s) << piece << " of " << result.at("seq");
}

void Belt::close_accounts(std::span<const WallTime> kills) {
    const auto is_near_a_kill = [&](Clock::time_point time) {
        return std::ranges::any_of(kills, [&](WallTime kill) {
            return time > steady(kill) - lost_before_a_kill && time < steady(kill) + lost_after_a_kill;
        });
    };
    EXPECT_TRUE(std::ranges::all_of(unsettled_, is_near_a_kill));
    std::uint64_t unjudged = 0;
    for (const auto& [number, is_judged] : triggers_) {
        if (is_judged) continue;
        const bool is_excused = is_near_a_kill(time_of(number));
        unjudged += is_excused ? 0 : 1;
        accounts_[is_excused ? "unseen around a kill" : "in a fault"] += frames_[number % loop].pieces.size();
    }
    EXPECT_LE(unjudged, faults_);
}

}  // namespace oresight::test
