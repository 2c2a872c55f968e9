// What is stored of Argo CD's own objects, of its cache, and of the clues about apps.
#include "collect/recording/fields.h"
#include "collect/recording/screening.h"
#include "model/clues.h"
#include "model/usage.h"

// clang-format off
SHAPE(RESOURCE_SHAPE, ResourceRef,
    NAME(1, ResourceRef, group),
    NAME(2, ResourceRef, kind),
    NAME(3, ResourceRef, namespace),
    NAME(4, ResourceRef, name),
    UNSTORED(ResourceRef, next));

SHAPE(NOTES_SHAPE, AppNotes,
    VALUE(1, AppNotes, shared),
    VALUE(2, AppNotes, excluded),
    VALUE(3, AppNotes, unhealthy),
    VALUE(4, AppNotes, failure),
    VALUE(5, AppNotes, paused),
    CHAIN(6, AppNotes, replica_ignores),
    VALUE(7, AppNotes, repeated),
    VALUE(8, AppNotes, unhydrated_since),
    VALUE(9, AppNotes, drifted));

SHAPE(APP_SHAPE, App,
    RECORD_TO_THE_SECOND,
    VALUE(2, App, reconciled_at),
    VALUE(3, App, project),
    MASKED(4, App, labels, mask_labels),
    VALUE(5, App, server),
    VALUE(6, App, cluster_name),
    VALUE(7, App, target_namespace),
    VALUE(8, App, repo),
    VALUE(9, App, target),
    VALUE(10, App, releases),
    VALUE(11, App, revision),
    VALUE(12, App, deployed),
    VALUE(13, App, synced_revision),
    VALUE(14, App, tried_revision),
    VALUE(15, App, sync),
    VALUE(16, App, health),
    VALUE(17, App, error),
    VALUE(18, App, phase),
    VALUE(19, App, operation_message),
    VALUE(20, App, images),
    VALUE(21, App, set),
    VALUE(22, App, tracked_by),
    CODED(23, App, notes, &POINTER_CODEC, .shape = &NOTES_SHAPE),
    CHAIN(24, App, workloads),
    VALUE(25, App, created_at),
    VALUE(26, App, deleted_at),
    VALUE(27, App, error_since),
    VALUE(28, App, operation_started_at),
    VALUE(29, App, operation_finished_at),
    VALUE(30, App, placed_at),
    VALUE(31, App, requested_at),
    VALUE(32, App, operation_changed_at),
    VALUE(33, App, sync_changed_at),
    VALUE(34, App, health_changed_at),
    VALUE(35, App, healed_at),
    VALUE(36, App, differing),
    VALUE(37, App, prunable),
    UP_TO(38, App, source_hash, UINT32_MAX),
    VALUE(39, App, retries),
    VALUE(40, App, heal_attempts),
    VALUE(41, App, heals),
    VALUE(42, App, outline),
    VALUE(43, App, early),
    VALUE(44, App, watches_paths),
    VALUE(45, App, automated),
    VALUE(46, App, self_heal),
    VALUE(47, App, prunes),
    VALUE(48, App, respects_ignores),
    VALUE(49, App, has_autoscaler),
    VALUE(50, App, skipped),
    VALUE(51, App, deleting),
    VALUE(52, App, refresh_requested),
    VALUE(53, App, operation_requested),
    VALUE(54, App, dry_run),
    VALUE(55, App, healing),
    VALUE(56, App, comparison_error),
    VALUE(57, App, spec_error),
    VALUE(58, App, sync_error),
    VALUE(59, App, hydration_error),
    VALUE(60, App, initiator),
    VALUE(61, App, past),
    VALUE(62, App, hydrates),
    VALUE(63, App, empty));

SHAPE(PROGRESS_SHAPE, SetProgress,
    NAME(1, SetProgress, app),
    REQUIRED(2, SetProgress, status),
    VALUE(3, SetProgress, message),
    VALUE(4, SetProgress, step),
    VALUE(5, SetProgress, since));

SHAPE(IGNORED_FIELD_SHAPE, IgnoredField,
    VALUE(1, IgnoredField, app),
    REQUIRED(2, IgnoredField, field));

SHAPE(APPSET_SHAPE, AppSet,
    RECORD,
    VALUE(2, AppSet, error),
    VALUE(3, AppSet, error_since),
    VALUE(4, AppSet, policy),
    LIST(5, AppSet, ignored, IGNORED_FIELD_SHAPE),
    TEXTS(6, AppSet, steps),
    LIST(7, AppSet, progress, PROGRESS_SHAPE),
    VALUE(8, AppSet, current_step),
    VALUE(9, AppSet, unseen_since));

SHAPE(CLUSTER_SHAPE, ClusterSecret,
    RECORD,
    REQUIRED(2, ClusterSecret, id),
    VALUE(3, ClusterSecret, name),
    REQUIRED(4, ClusterSecret, server),
    VALUE(5, ClusterSecret, pin_text),
    VALUE(6, ClusterSecret, pin),
    VALUE(7, ClusterSecret, skipped),
    VALUE(8, ClusterSecret, flaw));

SHAPE(WINDOW_SHAPE, SyncWindow,
    VALUE(1, SyncWindow, kind),
    REQUIRED(2, SyncWindow, schedule),
    REQUIRED(3, SyncWindow, duration),
    VALUE(4, SyncWindow, time_zone),
    TEXTS(5, SyncWindow, applications),
    TEXTS(6, SyncWindow, namespaces),
    TEXTS(7, SyncWindow, clusters),
    VALUE(8, SyncWindow, manual_sync),
    VALUE(9, SyncWindow, match_all));

SHAPE(PROJECT_SHAPE, Project,
    RECORD,
    MASKED(2, Project, labels, mask_labels),
    LIST(3, Project, windows, WINDOW_SHAPE),
    TEXTS(4, Project, source_namespaces),
    VALUE(5, Project, edited_at));

SHAPE(STRAY_APP_SHAPE, StrayApp,
    RECORD,
    VALUE(2, StrayApp, since));

SHAPE(CACHE_ENTRY_SHAPE, CacheEntry,
    RECORD_TO_THE_SECOND,
    VALUE(2, CacheEntry, bytes),
    VALUE(3, CacheEntry, expires_at),
    UNSTORED(CacheEntry, family),
    UNSTORED(CacheEntry, app),
    UNSTORED(CacheEntry, revision));

SHAPE(CORRUPT_ENTRY_SHAPE, CorruptEntry,
    RECORD,
    VALUE(2, CorruptEntry, expires_at));

SHAPE(USAGE_SHAPE, Usage,
    NAME(1, Usage, name),
    CODED(2, Usage, family, &FAMILY_CODEC),
    VALUE(3, Usage, keys),
    VALUE(4, Usage, has_tree),
    VALUE(5, Usage, bytes),
    VALUE(6, Usage, largest));

SHAPE(CACHE_USAGE_SHAPE, CacheUsage,
    RECORD,
    LIST(2, CacheUsage, families, USAGE_SHAPE),
    LIST(3, CacheUsage, apps, USAGE_SHAPE),
    VALUE(4, CacheUsage, plain_keys),
    VALUE(5, CacheUsage, gzipped_keys),
    UNSTORED(CacheUsage, by_app));

SHAPE(REDIS_SHAPE, RedisInfo,
    RECORD,
    VALUE(2, RedisInfo, version),
    VALUE(3, RedisInfo, role),
    VALUE(4, RedisInfo, used_memory),
    VALUE(5, RedisInfo, rss),
    VALUE(6, RedisInfo, max_memory),
    VALUE(7, RedisInfo, hits),
    VALUE(8, RedisInfo, misses),
    VALUE(9, RedisInfo, evicted),
    VALUE(10, RedisInfo, uptime),
    VALUE(11, RedisInfo, good_replicas),
    VALUE(12, RedisInfo, evicted_at),
    VALUE(13, RedisInfo, chosen_by_user));

SHAPE(CACHED_ERROR_SHAPE, CachedError,
    FOLLOW_UP,
    VALUE(3, CachedError, message),
    VALUE(4, CachedError, first_failure_at),
    VALUE(5, CachedError, failures));

SHAPE(CLUSTER_INFO_SHAPE, ClusterInfo,
    FOLLOW_UP,
    VALUE(3, ClusterInfo, status),
    VALUE(4, ClusterInfo, message));

SHAPE(CLUSTER_HASH_SHAPE, ClusterHash,
    FOLLOW_UP,
    UP_TO(3, ClusterHash, hash, UINT32_MAX));

SHAPE(REPLICA_AUDIT_SHAPE, ReplicaAudit,
    FOLLOW_UP,
    CHAIN(3, ReplicaAudit, fixed),
    CHAIN(4, ReplicaAudit, scaled),
    VALUE(5, ReplicaAudit, cached));

SHAPE(CULPRIT_SHAPE, Culprit,
    FOLLOW_UP,
    VALUE(3, Culprit, text),
    VALUE(4, Culprit, blame),
    VALUE(5, Culprit, degraded),
    VALUE(6, Culprit, refused));

SHAPE(GIT_REFS_SHAPE, GitRefs,
    FOLLOW_UP,
    CODED(3, GitRefs, commits, &MAP_CODEC),
    VALUE(4, GitRefs, head));

SHAPE(MISSED_STATUS_SHAPE, MissedStatus,
    REQUIRED(1, MissedStatus, app),
    VALUE(2, MissedStatus, error),
    VALUE(3, MissedStatus, at));

SHAPE(LOG_TAIL_SHAPE, LogTail,
    RECORD,
    CODED(2, LogTail, by_app, &MAP_CODEC),
    VALUE(3, LogTail, last_words),
    LIST(4, LogTail, misses, MISSED_STATUS_SHAPE));
// clang-format on
