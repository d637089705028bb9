<scripts>
<script id="1">
<item slot="1" original="Go to a field"/>
<item slot="2" original="Unwind the string"/>
<item slot="3" original="Run into the wind"/>
</script>
</scripts>
