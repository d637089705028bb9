<scripts>
<script id="1">
<item slot="1" text="take the lace ."/>
<item slot="2" text="thread it through the holes ."/>
<item slot="3" text="pull it tight ."/>
<item slot="4" text="tie a bow ."/>
</script>
<script id="2">
<item slot="1" text="thread it through the holes ."/>
<item slot="2" text="pull it tight ."/>
<item slot="3" text="tie a bow ."/>
</script>
<script id="3">
<item slot="1" text="thread it through the holes ."/>
<item slot="2" text="pull it tight ."/>
<item slot="3" text="tie a bow ."/>
</script>
</scripts>
