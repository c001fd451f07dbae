/// Each function measures a few lines of the table on one workload, and throws if it cannot.
#pragma once

#include "tests/bench/Report.h"
#include "tests/bench/Workloads.h"

namespace irlens::bench {

// EditRows.cpp
void measureRoundTrip(const Workload &workload, Report &report);
void measureEdits(const Workload &workload, Report &report);
void measureHints(const Workload &workload, Report &report);
void measureMemoryHints(const Workload &workload, Report &report);
void measureShortcut(const Workload &workload, Report &report);
void measureOpening(const Workload &workload, Report &report);
void measureStartUp(const Workload &workload, Report &report);
void measureTenTimes(const Workload &workload, Report &report);
void measureHugeFunction(const Workload &workload, Report &report);
void measurePipeline(const Workload &workload, Report &report);
void measureKeptOutput(const Workload &workload, Report &report);

// QueryRows.cpp
void measureNextAccess(const Workload &workload, Report &report);
void measureCse(const Workload &workload, Report &report);
void measureFirstPipeline(const Workload &workload, Report &report);
void measureFolder(const Workload &workload, Report &report);
void measureInlining(const Workload &workload, Report &report);
void measureGrowth(const Workload &workload, Report &report);
void measureMethods(const Workload &workload, Report &report);
void measureCommands(const Workload &workload, Report &report);

// ShapeRows.cpp
void measureShape(const Workload &workload, Report &report);

// CompilerRows.cpp
/// It writes its own model, with JAX.
void measureJaxEdits(const Workload &workload, Report &report);

// LogRows.cpp
void measureLog(const Workload &workload, Report &report);

// DaemonRows.cpp
void measureHttp(const Workload &workload, Report &report);
/// It writes its own small documents.
void measureSoak(const Workload &workload, Report &report);

} // namespace irlens::bench
