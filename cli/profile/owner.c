#include "profile/owner.h"

#include "base/memory.h"

#include <pwd.h>
#include <string.h>

/* A lookup may go over the network, and a directory has many records of each user. */
static const char *account_name(struct map *accounts, uint32_t uid)
{
    const char **name = map_at(accounts, &uid, sizeof uid, sizeof *name);
    if (!*name) {
        const struct passwd *account = getpwuid(uid);
        *name = account ? intern(account->pw_name) : "";
    }
    return *name;
}

/* The environment's name can be stale, as after su. But on another machine, or in a container, the
 * same number may be someone else. */
static const char *user_name(struct map *accounts, const struct record *record, bool ran_here)
{
    const char *claimed = record->text + record->header.user;
    const char *name = *claimed && !ran_here ? "" : account_name(accounts, record->header.uid);
    return intern(*name ? name : *claimed ? claimed : format("%u", record->header.uid));
}

static const char *program_name(const struct record *record)
{
    const char *command = record->text + record->header.command;
    if (record->header.program)
        return record->text + record->header.program;
    return basename(format("%.*s", (int)strcspn(command, " "), command));
}

static const char *unless_empty(const char *text)
{
    return *text ? intern(text) : NULL;
}

struct owner find_owner(struct map *accounts, const struct record *record, bool ran_here)
{
    const struct record_header *header = &record->header;
    bool has_user = header->flags & RECORD_HAS_USER;
    return (struct owner){
        .user = has_user ? user_name(accounts, record, ran_here) : NULL,
        .uid = has_user ? (int64_t)header->uid : -1,
        .job = unless_empty(record->text + (header->batch_job ?: header->job)),
        .program = unless_empty(program_name(record)),
    };
}
