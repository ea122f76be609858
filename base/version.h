#pragma once

#define CMDCHECK_VERSION "0.1.0"
