#include "service/eject/dry_run.hpp"
#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

using enum ShotFate;

Piece box(int left, int top, int width, int height, Decision decision = Decision::reject) {
    return {.x = left + width / 2,
            .y = top + height / 2,
            .left = left,
            .top = top,
            .width = width,
            .height = height,
            .area = static_cast<std::uint32_t>(width * height),
            .is_cut = top == 0,
            .decision = decision};
}

/// Pictures of 320x100 at 1 mm a pixel and 2 m/s, and 32 nozzles at 400 mm, which is 200 ms.
class Shots : public testing::Test {
protected:
    /// The result of a frame whose last row is taken at that time.
    Result see(Milliseconds time, std::vector<Piece> pieces, Milliseconds verdict_takes = 0ms) {
        Result result{.outcome = Verdict{.pieces = std::make_shared<std::vector<Piece>>(std::move(pieces))},
                      .suspect = suspect};
        add(result, time, verdict_takes);
        return result;
    }
    void add(Result& result, Milliseconds time, Milliseconds verdict_takes = 0ms) {
        if (!run) {
            run.emplace(geometry, nozzles,
                        [this](const eject::Pulse& pulse) { valves[pulse.nozzle].add(pulse.period); });
        }
        run->add(result,
                 {{320, 100},
                  {some_time + time},
                  is_stream,
                  is_stream ? std::optional(++strips) : std::nullopt,
                  is_late,
                  is_stale},
                 some_time + time + verdict_takes);
    }

    /// Each as "nozzle: from-to", in milliseconds.
    std::vector<std::string> pulses() {
        run->run_until(Clock::time_point::max());
        std::vector<std::string> texts;
        for (const auto& [nozzle, periods] : valves) {
            for (const auto [start, end] : periods.all()) {
                texts.push_back(fmt::format("{}: {:.1f}-{:.1f}", nozzle, in_ms(start - some_time),
                                            in_ms(end - some_time)));
            }
        }
        return texts;
    }
    std::vector<ShotFate> fates() {
        run->run_until(Clock::time_point::max());
        std::vector<ShotFate> all;
        for (const Fates& one : run->schedule().fates().take_settled()) {
            std::ranges::copy(one.shots, std::back_inserter(all));
        }
        return all;
    }

    Geometry geometry{.speed_m_s = 2};
    eject::NozzleSettings nozzles{.policy = {Decision::reject}, .count = 32, .distance_mm = 400};
    bool is_stream = true;
    bool is_late = false;
    bool is_stale = false;
    std::string_view suspect;
    std::uint64_t strips = 0;
    std::map<int, Periods> valves;
    std::optional<eject::DryRun> run;
};

TEST_F(Shots, AStreamsPieceIsBlownFromItsHeadToItsTail) {
    const Result result = see(0ms, {box(20, -10, 20, 40), box(100, 20, 20, 20, Decision::accept)});
    EXPECT_THAT(pulses(), ElementsAre("2: 145.0-165.0", "3: 145.0-165.0"));
    EXPECT_THAT(to_json(result),
                testing::HasSubstr(R"("first_nozzle":2,"last_nozzle":3,"open_us":145000,"for_us":20000,)"));
    EXPECT_THAT(fates(), ElementsAre(fired, passed));
}

TEST_F(Shots, AnAreaCamerasLastRowIsNearestToTheNozzles) {
    is_stream = false;
    see(0ms, {box(20, 10, 10, 40)});
    EXPECT_THAT(pulses(), ElementsAre("2: 225.0-245.0"));
}

TEST_F(Shots, FallingPiecesGainSpeed) {
    is_stream = false;
    geometry.motion = Motion::fall;
    see(0ms, {box(20, 10, 10, 40)});
    // 400 mm take 147.0 ms, and the 50 and 90 mm before the last row 26.8 and 51.5.
    EXPECT_THAT(pulses(), ElementsAre("2: 173.8-198.5"));
}

TEST_F(Shots, LeadCoverAndTheShortestPulseShapeIt) {
    nozzles.lead = 5ms;
    nozzles.cover = 0.5;
    nozzles.shortest_pulse = 4ms;
    see(0ms, {box(20, 20, 40, 40), box(100, 20, 8, 4)});
    EXPECT_THAT(pulses(), ElementsAre("3: 160.0-170.0", "4: 160.0-170.0", "10: 154.0-158.0"));
}

TEST_F(Shots, ColumnsPlaceTheBankEitherWayRound) {
    nozzles.count = 10;
    nozzles.columns = {199, 100};
    see(0ms, {box(100, 20, 10, 20), box(190, 20, 30, 20), box(200, 60, 20, 20)});
    EXPECT_THAT(pulses(), ElementsAre("0: 160.0-170.0", "9: 160.0-170.0"));
    EXPECT_THAT(fates(), ElementsAre(fired, fired, unreachable));
}

TEST_F(Shots, ThoseThatOverlapAreOneFiring) {
    see(0ms, {box(20, 20, 4, 40), box(26, 50, 4, 40)});
    EXPECT_THAT(pulses(), ElementsAre("2: 160.0-195.0"));
    EXPECT_EQ(run->schedule().firings()[2], 1);
}

TEST_F(Shots, ANeighbourIsSparedEvenWhereALaterStripListsIt) {
    nozzles.spares_neighbours = true;
    see(0ms, {box(20, 40, 15, 40), box(100, 80, 4, 10)});
    see(50ms, {box(36, -30, 10, 60, Decision::accept), box(105, -40, 4, 80, Decision::accept)});
    EXPECT_THAT(pulses(), ElementsAre("2: 170.0-190.0", "3: 170.0-185.0"));
    EXPECT_THAT(fates(), testing::UnorderedElementsAre(fired, spared, passed, passed));
}

TEST_F(Shots, NoValveIsOpenForMoreThanItsDuty) {
    nozzles.duty = 0.1;
    for (auto time = 0ms; time < 2s; time += 50ms) see(time, {box(20, 20, 10, 40)});
    const auto all = fates();
    EXPECT_EQ(std::ranges::count(all, fired), 10);
    EXPECT_EQ(std::ranges::count(all, overworked), 30);
    for (auto start = some_time; start < some_time + 2s; start += 1ms) {
        ASSERT_LE(valves[2].time_within({start, start + 1s}), 100ms);
    }
}

TEST_F(Shots, OneThatWouldMissItsPiecesMiddleIsNotFired) {
    see(0ms, {box(20, 20, 10, 20), box(40, 32, 10, 20), box(60, 60, 10, 20)}, 168ms);
    EXPECT_THAT(pulses(), ElementsAre("4: 168.0-176.0", "6: 180.0-190.0"));
    EXPECT_THAT(fates(), ElementsAre(late, fired, fired));
}

TEST_F(Shots, NothingFiresOnALateOrSuspectResult) {
    is_late = true;
    see(0ms, {box(20, 20, 10, 20)});
    is_late = false;
    suspect = "cameras_out_of_step";
    see(50ms, {box(20, 20, 10, 20)});
    EXPECT_THAT(pulses(), IsEmpty());
    EXPECT_THAT(fates(), ElementsAre(late, withheld));
}

TEST_F(Shots, AFaultBlowsItsWholeStretchWhereThatIsWanted) {
    nozzles.count = 2;
    nozzles.policy.on_fault = eject::Action::eject;
    see(0ms, {});
    Result fault{.outcome = Fault()};
    add(fault, 50ms);
    EXPECT_THAT(pulses(), ElementsAre("0: 200.0-250.0", "1: 200.0-250.0"));
}

TEST_F(Shots, ABeltThatSlowsDelaysWhatLiesOnIt) {
    nozzles.lead = 10ms;
    see(0ms, {box(20, 60, 10, 40)});
    run->run_until(some_time + 100ms);
    run->set_speed(1);
    EXPECT_THAT(pulses(), ElementsAre("2: 250.0-290.0"));
}

TEST_F(Shots, AnEarlyStripCorrectsThoseThatWait) {
    see(4ms, {box(20, 60, 10, 40)});
    see(50ms, {});
    EXPECT_THAT(pulses(), ElementsAre("2: 180.0-200.0"));
}

TEST_F(Shots, APieceInTwoFramesIsShotAndCountedOnce) {
    is_stream = false;
    EXPECT_FALSE(see(0ms, {box(20, 10, 10, 20)}).verdict()->pieces->at(0).is_repeat);
    const Result second = see(20ms, {box(20, 14, 10, 20), box(20, 50, 10, 20)});
    EXPECT_FALSE(second.verdict()->pieces->at(0).is_repeat);
    EXPECT_TRUE(second.verdict()->pieces->at(1).is_repeat);
    EXPECT_THAT(pulses(), ElementsAre("2: 235.0-245.0", "2: 253.0-263.0"));
}

TEST_F(Shots, AHeadThatWasMisjudgedDoesNotCostItsPiece) {
    is_stream = false;
    see(0ms, {box(20, 0, 10, 6)});
    see(20ms, {box(16, 10, 20, 36, Decision::accept)});
    EXPECT_THAT(pulses(), IsEmpty());
    EXPECT_THAT(fates(), ElementsAre(replaced, passed));
}

TEST_F(Shots, AMisjudgedHeadIsCalledOffAcrossALateFrame) {
    is_stream = false;
    see(0ms, {box(20, 0, 10, 6)});
    is_late = true;
    see(20ms, {box(16, 10, 20, 36, Decision::accept)});
    is_late = false;
    see(40ms, {box(16, 50, 20, 36, Decision::accept)});
    EXPECT_THAT(pulses(), IsEmpty());
}

TEST_F(Shots, AnOldFrameBetweenLiveOnesDoublesNoPiece) {
    is_stream = false;
    see(0ms, {box(20, 10, 10, 20)});
    is_late = is_stale = true;
    see(10ms, {box(200, 10, 10, 20)});
    is_late = is_stale = false;
    EXPECT_TRUE(see(20ms, {box(20, 50, 10, 20)}).verdict()->pieces->at(0).is_repeat);
    EXPECT_THAT(fates(), testing::UnorderedElementsAre(fired, late, passed));
}

TEST_F(Shots, APieceIsKnownAgainWhileTheBeltSlows) {
    is_stream = false;
    see(0ms, {box(20, 10, 10, 8)});
    run->set_speed(1.5);
    see(20ms, {box(20, 45, 10, 8)});
    run->set_speed(1);
    see(40ms, {box(20, 70, 10, 8)});
    EXPECT_THAT(fates(), testing::UnorderedElementsAre(fired, passed, passed));
}

TEST_F(Shots, APieceIsShotFromWhicheverOfItsFramesMayFire) {
    is_stream = false;
    is_late = true;
    see(0ms, {box(20, 10, 10, 20)});
    is_late = false;
    see(20ms, {box(20, 50, 10, 20)});
    // It is left for a frame that never comes.
    EXPECT_TRUE(see(40ms, {box(100, 0, 10, 20)}).verdict()->pieces->at(0).is_repeat);
    EXPECT_THAT(fates(), ElementsAre(late, fired, fired));
}

TEST_F(Shots, ALongShotEndsForANeighbourThatIsKnownOnlyMeanwhile) {
    nozzles.spares_neighbours = true;
    nozzles.cover = 3;
    see(0ms, {box(24, -100, 2, 190)});
    see(50ms, {});
    see(100ms, {box(20, -60, 10, 150, Decision::accept)});
    EXPECT_THAT(pulses(), ElementsAre("2: 5.0-220.0"));
    EXPECT_EQ(run->schedule().firings()[2], 1);
    EXPECT_THAT(fates(), ElementsAre(fired, passed));
}

TEST_F(Shots, OneThatItsDeviceGotTooLateIsNotRecordedAsFired) {
    see(0ms, {box(20, 20, 10, 20), box(60, 20, 10, 60)});
    EXPECT_EQ(run->schedule().release(some_time + 160ms, some_time + 160ms).size(), 2);
    run->schedule().confirm(some_time + 180ms, some_time + 170ms);
    EXPECT_THAT(fates(), ElementsAre(late, fired));
}

TEST_F(Shots, ARowRateThatTheGeometryCannotExplainIsNoticed) {
    for (auto time = 0ms; time < 2s; time += 50ms) see(time, {});
    EXPECT_FALSE(run->planner().unexpected_row_rate());
    for (auto time = 2000ms; time < 8s; time += 40ms) see(time, {});
    EXPECT_NEAR(run->planner().unexpected_row_rate().value_or(0), 2500, 1);
}

}  // namespace
}  // namespace oresight::test
