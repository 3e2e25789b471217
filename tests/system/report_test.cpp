// Shift reports from the real daemon, whose wall clock the tests set.
#include <SQLiteCpp/Database.h>

#include "tests/system/plant_systems.hpp"

namespace oresight::test {
namespace {

constexpr const char* in_oslo = "backend: cpu\nshifts: {time_zone: Europe/Oslo}\n";

class Reports : public Line {
protected:
    /// It runs on from there.
    void set_clock(const std::string& utc) {
        folder.write(
            "next-clock",
            fmt::format("{:+}\n",
                        std::chrono::floor<std::chrono::seconds>(parse_iso(utc) - wall_now()).count()));
        rename(folder / "next-clock", folder / "clock");
    }
    [[nodiscard]] Words faked() const {
        return {"LD_PRELOAD="s + FAKETIME_LIBRARY, "FAKETIME_TIMESTAMP_FILE=" + (folder / "clock").string(),
                "FAKETIME_NO_CACHE=1", "FAKETIME_DONT_FAKE_MONOTONIC=1", "FAKETIME_FORCE_MONOTONIC_FIX=0"};
    }
    void send_pairs(int count) {
        Client camera = sender();
        for (int sent = 1; sent <= count; ++sent, ++trigger_) {
            camera.send_pair(trigger_, ore_of(trigger_), sent == count);
        }
        camera.next();
    }
    Outcome report(Words options) {
        options.insert(options.begin(), {"report", "--config", config});
        return oresight(options, faked());
    }
    int total(const char* key, Words options) {
        options.insert(options.end(), {"--format", "jsonl"});
        int sum = 0;
        for (const Json& row : report(options).lines()) sum += row.value(key, 0);
        return sum;
    }
    int pieces(const Words& options) {
        return total("pieces_accepted", options) + total("pieces_rejected", options);
    }
    int rows_in(const char* file, const std::string& table) {
        return SQLite::Database((folder / "state" / file).string(), SQLite::OPEN_READONLY, 5000)
            .execAndGet("SELECT count(*) FROM " + table)
            .getInt();
    }

private:
    std::uint64_t trigger_ = 1;
};

TEST_F(Reports, ANightWithAClockChangeHasItsNineHoursAndOutlivesTheJournal) {
    configure(listening, in_oslo + "keep_results: 100"s);
    set_clock("2027-10-30T19:58:00Z");
    start(faked());
    send_pairs(10);
    for (const char* time :
         {"2027-10-30T20:00:01Z", "2027-10-31T00:30:00Z", "2027-10-31T01:30:00Z", "2027-10-31T04:58:00Z"}) {
        set_clock(time);
        send_pairs(200);
    }
    set_clock("2027-10-31T05:10:00Z");
    send_pairs(1);
    await("the journal to be pruned",
          [&] { return rows_in("journal.db", "results") <= 100 && rows_in("journal.db", "totals") == 1; });

    EXPECT_EQ(pieces({}), 800);
    EXPECT_EQ(pieces({"--shift", "2027-10-30 late"}), 10);
    EXPECT_EQ(pieces({"--shift", "current"}), 1);
    EXPECT_EQ(pieces({"--day", "yesterday"}), 810);
    EXPECT_EQ(pieces({"--from", "2027-10-31T02:00+01:00", "--to", "2027-10-31T03:00"}), 200);
    EXPECT_NEAR(total("ready_s", {}) + total("not_ready_s", {}), 9 * 3600, 2);
    EXPECT_THAT(report({}).out, HasSubstr("2027-10-30 22:00 CEST to 2027-10-31 06:00 CET"));
    EXPECT_EQ(stop(), 0);
    remove(folder / "state/journal.db");
    EXPECT_EQ(pieces({"--shift", "current"}), 1);
    set_clock("2027-11-02T12:00:00Z");
    EXPECT_EQ(total("not_ready_s_stopped", {}), 8 * 3600);
    EXPECT_THAT(report({"--from", "2027-10-31T02:30"}).err, HasSubstr("showed 2027-10-31T02:30 twice"));
}

TEST_F(Reports, AgreeWithTheJournalAfterEachKill) {
    configure(listening, in_oslo);
    for (int round = 0; round < 4; ++round) {
        set_clock(fmt::format("2027-03-01T08:{}0:00Z", round));
        start(faked());
        send_pairs(1);
        const Process camera({program(), "simulate", "--connect", lane_status().at("source"), "--size",
                              "96x64", "--pairs", "0", "--rate", "2000"});
        await("results", [&] { return lane_status().at("pairs") > 300; });
        stop(SIGKILL);
        std::map<std::string, int> in_journal;
        for (const Json& result : oresight({"export", "--config", config, "--format", "jsonl"}).lines()) {
            ++in_journal[result.at("decision")];
        }
        for (const auto& [decision, count] : in_journal) {
            EXPECT_EQ(total(("results_" + decision).c_str(), {"--shift", "current"}), count) << decision;
        }
    }
}

TEST_F(Reports, TellTonnesAlarmsAndTimeNotReadyByCause) {
    folder.write("recipe.yaml",
                 "name: '=<b>x'\ncube: cube.csv\npresence: {span_above: 2}\naccept: {min_sum: 100}\n");
    configure(listening + ", geometry: {mm_per_pixel: 10, speed_m_s: 1, density_t_m3: 2.7}"s, in_oslo);
    set_clock("2027-03-01T08:00:00Z");
    start(faked());
    const Client camera = sender();
    for (std::uint64_t id = 1; id <= 40; ++id) camera.send_pair(id, 9);
    await_alarm("camera_frozen");
    await("a few looks at the lane",
          [&, since = status().at("uptime_s").get<int>()] { return status().at("uptime_s") > since + 2; });
    const double cells = std::pow(std::sqrt(journal().at(0).at("area").get<double>()) + 1, 2);
    EXPECT_EQ(stop(), 0);

    const Words shift{"--shift", "current"};
    EXPECT_GT(total("not_ready_s_camera_frozen", shift), 0);
    // Balls with that outline, of cells of 40 mm.
    const double radius_m = std::sqrt(cells / std::numbers::pi) * 0.04;
    EXPECT_NEAR(report({"--shift", "current", "--format", "jsonl"})
                    .lines()
                    .back()
                    .at("tonnes_accepted")
                    .get<double>(),
                40 * 2.7 * 4 / 3 * std::numbers::pi * std::pow(radius_m, 3), 1e-3);
    EXPECT_THAT(report({"--shift", "current", "--alarms"}).out, HasSubstr(",main,camera_frozen,1,"));
    EXPECT_THAT(report({"--shift", "current", "--format", "csv"}).out, HasSubstr(",main,'=<b>x,40,0,"));
    EXPECT_THAT(report({"--shift", "current", "--format", "html"}).out, HasSubstr("<td>=&lt;b&gt;x</td>"));
}

TEST_F(Reports, ADamagedHistoryIsSetAsideAndSortingGoesOn) {
    folder.write("state/history.db", std::string(8192, 'x'));
    start_with(listening);
    await_alarm("history_set_aside");
    send_pairs(5);
    EXPECT_EQ(stop(), 0);
    EXPECT_THAT(
        oresight({"report", "--config", config, "--from", to_iso(wall_now() - 1h), "--format", "csv"}).out,
        HasSubstr(",main,stones,"));
}

TEST_F(Reports, MistakesAreNamed) {
    set_clock("2027-03-01T08:00:00Z");
    for (const auto& [shifts, error] :
         {std::pair("{time_zone: Mars/Olympus}", "no time zone 'Mars/Olympus'"),
          {"{starts: {day: '6:60'}}", "from 00:00 to 23:59"},
          {"{starts: {day: 6:00, night: '06:00'}}", "another shift starts then too"}}) {
        configure(listening, "shifts: "s + shifts);
        EXPECT_THAT(report({}).err, HasSubstr(error));
    }
    start_with(listening);
    EXPECT_THAT(report({"--shift", "2027-02-28 graveyard"}).err, HasSubstr("one of early, late, night"));
    EXPECT_THAT(report({"--day", "2027-02-30"}).err, HasSubstr("is not a date"));
    EXPECT_THAT(report({"--day", "today", "--shift", "last"}).err, HasSubstr("only one of them"));
    EXPECT_THAT(report({"--lane", "other"}).err, HasSubstr("lanes: main"));
}

}  // namespace
}  // namespace oresight::test
