// Streams through the real program, on the simulator's feed, whose true pieces are known.

#include <ranges>

#include "kernels/host.hpp"
#include "service/codec/decode.hpp"
#include "service/codec/matrix.hpp"
#include "tests/system/bulk_line.hpp"

namespace oresight::test {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::IsEmpty;
using testing::Not;

constexpr int strip_rows = 16;

int total_area(const std::vector<Json>& pieces) {
    int area = 0;
    for (const Json& piece : pieces) area += piece.at("area").get<int>();
    return area;
}

class Belt : public Bulk {
protected:
    Belt() {
        fs::copy_file(folder / "stream.yaml", recipe, fs::copy_options::overwrite_existing);
        simulate("stream", fmt::format("530x{}", strip_rows), strips);
        whole = pieces_of(replay().lines(), strip_rows);
    }

    [[nodiscard]] Path strip(int id, Side side) const {
        return fmt::format("{}/{}/{}.bmp", recording, name_of(side), id);
    }
    void send_strips(const Client& client, const std::vector<int>& ids) const {
        for (const int id : ids) {
            for (const Side side : both_sides) {
                const std::string file = content_of(strip(id, side));
                client.send_frame({.side = static_cast<std::uint8_t>(side),
                                   .format = 2,
                                   .id = static_cast<std::uint64_t>(id),
                                   .payload_bytes = static_cast<std::uint32_t>(file.size())},
                                  file);
            }
        }
    }
    static std::vector<int> ids(int first, int last) {
        const auto range = std::views::iota(first, last + 1);
        return {range.begin(), range.end()};
    }
    /// Stops the daemon, and so closes its stream.
    std::vector<Json> all_results() {
        stop();
        return oresight({"export", "--config", config, "--format", "jsonl"}).lines();
    }

    /// Rows `from` to `to` were not seen as one picture with the rest. No cell may come twice, and only the
    /// pieces there may differ.
    void expect_break(const std::vector<Json>& lines, int from, int to) const {
        const std::vector<Json> found = pieces_of(lines, strip_rows);
        EXPECT_LT(total_area(found), total_area(whole));
        const auto touches = [&](const Json& piece) {
            return piece.value("top", 0) <= to &&
                   piece.value("top", 0) + piece.value("height", 0) >= from - 4;
        };
        for (const Json& piece : found) {
            EXPECT_TRUE(touches(piece) ? piece.contains("cut") : std::ranges::count(whole, piece) == 1)
                << piece;
        }
        for (const Json& piece : whole) {
            EXPECT_TRUE(touches(piece) || std::ranges::count(found, piece) == 1) << piece;
        }
        EXPECT_GT(std::ranges::count_if(found, touches), 2);
    }

    static constexpr int strips = 40;
    std::vector<Json> whole;
};

TEST_F(Belt, GivesTheTruePiecesByReplayInShardsAndLive) {
    const auto uncut = std::ranges::count_if(whole, [](const Json& piece) { return !piece.contains("cut"); });
    EXPECT_LE(uncut, std::ssize(truth()));
    EXPECT_GE(whole.size(), truth().size());
    EXPECT_GT(uncut, 20);

    std::string joined;
    for (const char* shard : {"1/3", "2/3", "3/3"}) joined += replay({"--shard", shard}).out;
    EXPECT_EQ(joined, replay().out);

    start_with(listening, "backend: opencl\nhttp: {listen: '127.0.0.1:0'}");
    EXPECT_EQ(send().lines().size(), strips);
    const Json pictures =
        Json::parse(run({"curl", "-s", "http://" + address_of("http") + "/api/pictures?lane=main"}).out);
    for (const char* side : {"front", "back"}) {
        EXPECT_THAT(pictures.at(side).value("picture", ""), HasSubstr("data:image/jpeg"));
    }
    EXPECT_THAT(alarms_raised(), IsEmpty());
    const std::vector<Json> lines = all_results();
    EXPECT_EQ(pieces_of(lines, strip_rows), whole);
    EXPECT_EQ(lines.back().value("closing", false), true);

    EXPECT_THAT(oresight({"explain", recording, "40", "--recipe", recipe, "--out", folder / "why.png"}).out,
                HasSubstr(", cut: "));
}

TEST_F(Belt, ALostOrFaultyStripCutsItsPieces) {
    folder.write(strip(19, back), "damaged");
    const Outcome faulty = replay();
    EXPECT_THAT(briefs(faulty.lines()), Contains("19 unreadable"));
    expect_break(faulty.lines(), 19 * strip_rows, 20 * strip_rows);

    for (const Side side : both_sides) fs::remove(strip(19, side));
    const Outcome lost = replay();
    EXPECT_THAT(lost.err, HasSubstr("strip 20 follows strip 18"));
    EXPECT_EQ(pieces_of(lost.lines(), strip_rows), pieces_of(faulty.lines(), strip_rows));

    start_with(listening);
    send();
    EXPECT_TRUE(has_alarm("stream_broken"));
    EXPECT_EQ(pieces_of(all_results(), strip_rows), pieces_of(lost.lines(), strip_rows));
}

TEST_F(Belt, NamesThatEndInNoCounterAreFaults) {
    for (const int id : ids(1, strips)) {
        for (const Side side : both_sides) {
            fs::rename(strip(id, side), strip(id, side).replace_filename(fmt::format("s{}_cam1.bmp", id)));
        }
    }
    EXPECT_THAT(replay().lines().back().value("message", ""),
                HasSubstr("strip s40_cam1 follows strip s39_cam1"));
    EXPECT_THAT(oresight({"check", recording, "--recipe", recipe}).out,
                HasSubstr("must end in consecutive numbers"));
    edit("recipe.yaml", "accept", "files: {front: 'front/s{id}_*.bmp', back: 'back/s{id}_*.bmp'}\naccept");
    EXPECT_EQ(pieces_of(replay().lines(), strip_rows), whole);
}

TEST_F(Belt, ARestartOrAnotherModelCutsButOtherLimitsDoNot) {
    for (const std::string event : {"restart", "model", "limits"}) {
        SCOPED_TRACE(event);
        fs::remove_all(folder / "state");
        fs::copy_file(folder / "stream.yaml", recipe, fs::copy_options::overwrite_existing);
        start_with(listening);
        send_strips(sender(), ids(1, 18));
        await("the strips", [&] { return lane_status().at("pairs") == 18; });
        if (event == "restart") {
            stop();
            start();
        } else {
            const Json before = lane_status().at("recipe_hash");
            edit("recipe.yaml", "accept: {",
                 event == "model" ? "presence: {above: 16}\naccept: {" : "accept: {min_area: 1, ");
            daemon->signal(SIGHUP);
            await("the reload", [&] { return lane_status().at("recipe_hash") != before; });
        }
        send_strips(sender(), ids(19, strips));
        await("the rest", [&] { return Client(results).ask("LATEST main").at("frame") == "40"; });
        if (event == "limits") {
            EXPECT_EQ(pieces_of(all_results(), strip_rows), whole);
        } else {
            expect_break(all_results(), 19 * strip_rows, 19 * strip_rows);
        }
    }
}

TEST_F(Belt, FilesFromBeforeAStartRunOnIntoLiveOnes) {
    const auto move_in = [&](int first, int last) {
        for (const int id : ids(first, last)) {
            for (const Side side : both_sides) {
                folder.write(fmt::format("in/{}/{}.bmp", name_of(side), id), content_of(strip(id, side)));
            }
        }
        if (daemon) await("the strips", [&] { return lane_status().at("pairs") == last; });
    };
    move_in(1, 18);
    start_with(watching);
    move_in(19, 18);
    move_in(19, strips);
    EXPECT_EQ(pieces_of(all_results(), strip_rows), whole);
}

TEST_F(Belt, TheArchiveReplaysToTheSamePieces) {
    start_with(listening + ", archive: {every: 13}"s);
    const std::vector<Json> live = send().lines();
    stop();
    const Path kept = *fs::directory_iterator(folder / "state/archive/main");
    const std::vector<Json> replayed = oresight({"replay", kept, "--recipe", kept / "recipe.yaml"}).lines();
    EXPECT_LT(replayed.size(), live.size());
    std::vector<Json> compared;
    for (const std::size_t id : {13U, 26U, 39U}) {
        const auto again = std::ranges::find(replayed, fmt::format("{0}_{0}", id),
                                             [](const Json& result) { return result.value("frame", ""); });
        ASSERT_NE(again, replayed.end());
        EXPECT_EQ(again->at("pieces"), live.at(id - 1).at("pieces"));
        compared.push_back(*again);
    }
    EXPECT_THAT(pieces_of(compared), Not(IsEmpty()));
}

}  // namespace
}  // namespace oresight::test
