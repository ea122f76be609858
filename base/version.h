#pragma once

#define CMDCHECK_VERSION "0.2.0"
