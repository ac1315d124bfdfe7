# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Turn a long manual into HTML.

kind='Markdown parser, CMake'
build='cmake -B b -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMARK_SHARED=OFF -DCMARK_TESTS=OFF &&
	make -C b'
workload='b/src/cmark manual.md'
tests='python3 -B test/spec_tests.py --no-normalize --spec test/spec.txt --program b/src/cmark'

prepare() {
	for _ in {1..400}; do cat README.md changelog.txt; done >manual.md
}
