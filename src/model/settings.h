/* The settings that a store keeps. Adding one is adding a row in settings.c and a member here. */
#pragma once

#include "calendar/zone.h"
#include "model/mail_settings.h"

/* How much history stays. Each may be DULY_FOREVER. */
typedef struct {
    int64_t runs_us, files_us, run_count;
} Keep;

/* An interval is one of these, or a duration of a second or more. */
#define INTERVAL_EXACT (-1)
#define INTERVAL_OFF 0

typedef enum {
    APP_MODE_REQUEST,
    APP_MODE_TIMER
} AppMode;

typedef struct {
    char timezone[64];
    char public_url[256];   /* without a slash at its end; empty if it is not set */
    char frame_origin[256]; /* likewise */
    bool use_service;
    int64_t service_interval_us, app_interval_us;
    AppMode app_mode;
    int64_t trigger_sample;
    bool trigger_pixel;
    int64_t tick_budget_us;
    int64_t tick_max_jobs, tick_chunks; /* 0 for no limit */
    int64_t chunk_size;
    MailSettings mail;
    int64_t notices_per_hour; /* for each recipient; 0 for no limit */
    Keep keep;
} Settings;

typedef struct Setting Setting;
struct Setting {
    const char *key, *fallback, *help;
    bool (*read)(const char *text, void *member, GError **error);
    size_t offset;
};

/* Ends with a row whose key is NULL. */
extern const Setting SETTINGS[];

/* An unknown key is DULY_ERROR_INVALID, with the nearest known one suggested. */
const Setting *setting_find(const char *key, GError **error);

Settings settings_defaults(void);
bool settings_set(Settings *settings, const Setting *setting, const char *text, GError **error);
