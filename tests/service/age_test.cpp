#include "service/base/stall_watch.hpp"
#include "service/pipeline/age_watch.hpp"
#include "service/pipeline/job_queue.hpp"
#include "service/sources/socket/stream_age.hpp"
#include "tests/support/alarms.hpp"

namespace oresight::test {
namespace {

void push_pair(JobQueue& jobs, Clock::time_point exposure, bool is_stale = false) {
    const auto treatment = std::make_shared<Treatment>();
    for (const Side side : both_sides) {
        jobs.push({std::make_shared<Half>(
            Half{{.side = side, .exposure = exposure, .is_stale = is_stale}, treatment})});
    }
}

TEST(JobQueue, UnderOverloadTheWorkerStaysBusyWithPairsThatAreInTime) {
    constexpr Milliseconds cost(15);
    JobQueue jobs(200ms, 1);
    int in_time = 0;
    int wasted = 0;
    auto next_trigger = some_time;
    for (auto now = some_time; now < some_time + 30s;) {
        for (; next_trigger <= now; next_trigger += 10ms) push_pair(jobs, next_trigger);
        const Job job = jobs.pop(now);
        if (job.is_shed) continue;
        jobs.note_cost(cost);
        now += cost;
        if (job.half->frame.side == Side::back) ++(now - job.half->frame.exposure < 150ms ? in_time : wasted);
    }
    EXPECT_GT(in_time, 30s / (2 * cost) - 10);
    EXPECT_LT(wasted, 10);
}

TEST(JobQueue, OldFramesAreJudgedWhereThatDelaysNobodyOrThereIsNoLimit) {
    for (const auto& [limit, cost] : {std::pair(std::optional(200ms), 1ms), {std::nullopt, 100ms}}) {
        JobQueue jobs(limit, 1);
        jobs.note_cost(cost);
        for (int pair = 0; pair < 10; ++pair) push_pair(jobs, some_time);
        while (!jobs.empty()) EXPECT_FALSE(jobs.pop(some_time + 1h).is_shed);
    }
}

TEST(JobQueue, LiveFramesGoFirstAndStaleOnesAreNeverShed) {
    JobQueue jobs(200ms, 1);
    jobs.note_cost(100ms);
    for (int pair = 0; pair < 10; ++pair) push_pair(jobs, some_time - 1h, true);
    push_pair(jobs, some_time);
    EXPECT_FALSE(jobs.pop(some_time).half->frame.is_stale);
    while (!jobs.empty()) EXPECT_FALSE(jobs.pop(some_time).is_shed);
}

TEST(JobQueue, ASenderIsHeldBackForAQuarterOfTheLimitAtMost) {
    JobQueue jobs(200ms, 1);
    push_pair(jobs, some_time);
    EXPECT_FALSE(jobs.make_room(Side::back, some_time));
    EXPECT_FALSE(jobs.make_room(Side::back, some_time + 49ms));
    EXPECT_EQ(jobs.make_room(Side::back, some_time + 50ms).value().half->frame.side, Side::back);
    EXPECT_TRUE(jobs.pop(some_time + 50ms).is_shed) << "its partner is of no use now";
}

TEST(StreamAge, BytesAreAsOldAsTheLastLookThatDidNotSeeThem) {
    StreamAge age(some_time, 1s);
    age.note_unread(100, some_time + 10ms);
    age.note_unread(200, some_time + 20ms);
    age.note_read(99);
    EXPECT_EQ(age.next_came_after(), some_time);
    age.note_read(1);
    EXPECT_EQ(age.next_came_after(), some_time + 10ms);
    age.note_read(100);
    age.note_idle(some_time + 30ms, some_time + 1h);
    EXPECT_EQ(age.next_came_after(), some_time + 1h);
}

TEST(StreamAge, ASenderThatWasHeldUpIsBehindUntilItPauses) {
    StreamAge age(some_time, 250ms);
    age.note_unread(1'000'000, some_time + 2s);
    age.note_read(1'000'000);
    EXPECT_EQ(age.held_up_since(some_time + 3s), some_time);
    EXPECT_FALSE(age.held_up_since(some_time + 6s));
    age.note_idle(some_time + 3s, some_time + 3005ms);
    EXPECT_FALSE(age.held_up_since(some_time + 3005ms));
}

TEST(StallWatch, WhatWakesAThreadAfterAStallMayHaveWaitedAllThatTime) {
    StallWatch stalls(100ms, some_time);
    EXPECT_EQ(stalls.waiting_since(some_time + 99ms), some_time + 99ms);
    EXPECT_EQ(stalls.waiting_since(some_time + 1s), some_time);
    stalls.tick(some_time + 1s);
    EXPECT_EQ(stalls.waiting_since(some_time + 1001ms), some_time);
    EXPECT_EQ(stalls.waiting_since(some_time + 1050ms), some_time + 1050ms);
}

TEST(AgeWatch, NamesSheddingAndLatenessUntilTheyAreOver) {
    Alarms alarms;
    AgeWatch watch(alarms, "main");
    const auto verdicts = [&](bool are_late, Clock::time_point now) {
        for (int count = 0; count < 10; ++count) {
            watch.note({.publication = Publication{.late = are_late}}, now);
        }
        return names_of_active(alarms);
    };
    watch.note({.outcome = Fault{FaultCode::overloaded}}, some_time);
    EXPECT_THAT(verdicts(true, some_time + 9s), ElementsAre("overloaded", "results_late"));
    EXPECT_THAT(verdicts(false, some_time + 11s), IsEmpty());
}

}  // namespace
}  // namespace oresight::test
