/// The ways in which irlens changes a module.
#pragma once

#include <map>
#include <random>
#include <string>

namespace irlens::test {

/// How often an action was taken, by how its title starts, such as "Hoist alloca".
using Tally = std::map<std::string, int>;

std::string afterCheckFix(const std::string &module);
/// Inlines each call for which that is offered, from the top down, so later copies hold earlier
/// ones.
std::string afterInlining(const std::string &module, Tally &tally);
/// Takes one quick fix in each function that has any, of the kind that was taken least so far.
std::string afterSingleFixes(const std::string &module, std::mt19937 &random, Tally &tally);

} // namespace irlens::test
