#include "tests/soak/troubled_line.hpp"

#include <sys/mount.h>

#include <fstream>

namespace oresight::test {

TroubledLine::TroubledLine() {
    for (const auto& [name, size] : {std::pair("state", "size=1g"), {"in", "size=3g"}}) {
        create_directory(folder / name);
        if (mount("tmpfs", (folder / name).c_str(), "tmpfs", 0, size) != 0) {
            throw Error("cannot mount: {}", last_error());
        }
    }
}

TroubledLine::~TroubledLine() {
    for (const char* name : {"state", "in"}) umount2((folder / name).c_str(), MNT_DETACH);
}

void TroubledLine::begin(const std::string& keys) {
    folder.write("oresight.yaml",
                 fmt::format("backend: cpu\nresults: {{{0}}}\nhttp: {{{0}}}\nmodbus: {{{0}}}\n"
                             "mqtt: {{broker: '{1}'}}\n{2}",
                             listening, broker_.address(), keys));
    write_recipes("r0", 0);
    start(disk_.environment());
    follow_results();
}

void TroubledLine::make_trouble(double share_done) {
    if (share_done > 0.4) footprints_.push_back(footprint());
    if (round_ % 4 == 0) stall_clients();
    if (round_ % 4 == 1) reload();
    if (round_ % 8 == 2) fill_disk();
    if (round_ % 8 == 6) slow_disk();
    if (round_ % 2 == 1 && share_done < 1.0 / 3) kill_and_restart();
    ++round_;
}

void TroubledLine::finish() {
    stalled_.clear();
    await("the broker to have all", [&] { return status().at("mqtt").at("seq") >= last_seq_.load(); });
    EXPECT_EQ(stop(), 0);
    follower_ = {};
    EXPECT_EQ(run({"sqlite3", journal_file(), "PRAGMA integrity_check"}).out, "ok\n");
    for (const auto& [trouble, count] : troubles_) fmt::print("{} {}\n", count, trouble);
    expect_no_growth();
}

/// Until the daemon ends.
void TroubledLine::follow_results() {
    follower_ =
        std::jthread([this, client = std::make_shared<Client>(subscriber(std::to_string(last_seq_)))] {
            for (Json result = client->next(); !result.is_null(); result = client->next()) {
                if (result.contains("gap")) continue;
                ASSERT_GT(result.value("seq", Seq{}), last_seq_) << result;
                note_result(result);
                last_seq_ = result.value("seq", Seq{});
            }
        });
}

void TroubledLine::kill_and_restart() {
    ++troubles_["kills"];
    const WallTime killed = wall_now();
    stop(SIGKILL);
    follower_ = {};
    start(disk_.environment());
    const Seq newest = status().at("seq");
    follow_results();
    await("the results from before the kill", [&] { return last_seq_ >= newest; });
    note_restart(killed);
}

void TroubledLine::reload() {
    const int reloads = ++troubles_["reloads"];
    const std::string name = fmt::format("r{}", reloads);
    write_recipes(name, reloads);
    daemon->signal(SIGHUP);
    await("the reload", [&] { return status().at("lanes").back().at("recipe") == name; });
}

void TroubledLine::stall_clients() {
    ++troubles_["stalls"];
    stalled_.clear();
    stalled_.push_back(subscriber(""));
    stalled_.emplace_back(address_of("modbus")).write(std::string(3, '\0'));
    stalled_.emplace_back(address_of("http")).write("GET /api/results.csv HTTP/1.0\r\n\r\n");
    stall_senders(stalled_);
    for (const char* path :
         {"/api/pictures?lane=1", "/api/evidence?lane=0", "/api/trend?lane=2", "/api/report", "/metrics"}) {
        EXPECT_THAT(fetch(address_of("http") + path).status, testing::AnyOf(200, 404)) << path;
    }
}

void TroubledLine::fill_disk() {
    std::ofstream ballast(folder / "state/ballast");
    const std::string block(megabyte, 'x');
    const Seq start = last_seq_;
    // A journal that has reached its size reuses its own space, and may never notice.
    bool was_noticed = false;
    for (const auto end = Clock::now() + 10s;
         Clock::now() < end && last_seq_ < start + 20'000 && !was_noticed;) {
        for (ballast.clear(); ballast << block << std::flush;) continue;
        was_noticed = has_alarm("journal_unwritable");
    }
    ++troubles_[was_noticed ? "full disks that stopped the journal" : "other full disks"];
    ballast.close();
    remove(folder / "state/ballast");
    await("recording to resume", [&] { return !has_alarm("journal_unwritable"); });
}

void TroubledLine::slow_disk() {
    ++troubles_["slow disks"];
    disk_.delay(calls::syncs | calls::writes, 300ms);
    std::this_thread::sleep_for(3s);
    disk_.heal();
}

TroubledLine::Footprint TroubledLine::footprint() {
    const Path process = fmt::format("/proc/{}", daemon->pid());
    double size = 0;
    double resident = 0;
    std::ifstream(process / "statm") >> size >> resident;
    return {resident * getpagesize() / megabyte,
            static_cast<double>(std::distance(std::filesystem::directory_iterator(process / "fd"), {}))};
}

void TroubledLine::expect_no_growth() const {
    const auto early = std::span(footprints_).first(footprints_.size() / 3);
    const auto late = std::span(footprints_).last(footprints_.size() / 3);
    ASSERT_FALSE(early.empty()) << "the run was too short to show a trend";
    for (std::size_t tenth = 0; tenth < 10; ++tenth) {
        fmt::print("{:.0f} ", footprints_[tenth * footprints_.size() / 10].megabytes);
    }
    fmt::print("MB resident, from the last kill to the end\n");
    const auto median_of = [](std::span<const Footprint> samples, double Footprint::*part) {
        std::vector<Footprint> sorted(samples.begin(), samples.end());
        std::ranges::sort(sorted, {}, part);
        return sorted.at(sorted.size() / 2).*part;
    };
    for (const auto& [name, part] :
         {std::pair("MB resident", &Footprint::megabytes), {"descriptors", &Footprint::descriptors}}) {
        fmt::print("{:.0f}, then {:.0f} {}\n", median_of(early, part), median_of(late, part), name);
        EXPECT_LE(median_of(late, part), 1.1 * median_of(early, part)) << name;
    }
}

}  // namespace oresight::test
